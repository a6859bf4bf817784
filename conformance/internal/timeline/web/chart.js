// The timeline. It is a canvas, since a run may have more events than a page can have elements.

const AXIS = 20;
const FLAGS = 18;
const MARGIN = 14;

// spread gives each event a place. Much happens in an instant and then nothing for minutes, so
// an event that matters gets room of its own, and a pause gets room by the logarithm of its length.
// A step gets more, for its name, and all that comes before the first wait is over gets less.
function spread(events) {
  const places = new Float64Array(events.length + 1);
  const setUp = events.findIndex((event) => event.kind === "outcome");
  let since = 0;
  let pause = 0;
  events.forEach((event, index) => {
    const longer = 3 * Math.log1p(Math.max(0, event.at - since));
    const room = ((event.routine ? 0.02 : 1) + Math.max(0, longer - pause)) * (index <= setUp ? 0.45 : 1);
    places[index] = (places[index - 1] ?? 0) + room + (events[index - 1]?.kind === "step" ? 9 : 0);
    [since, pause] = event.routine ? [since, Math.max(pause, longer)] : [event.at, 0];
  });
  places[events.length] = places[events.length - 1] + 2;
  return places;
}

class Chart {
  constructor(run, choose) {
    this.run = run;
    this.chosen = 0;
    this.canvas = byId("chart");
    this.lanes = lanesOf(run);
    this.places = spread(run.events);
    this.whole = this.places.at(-1);
    [this.start, this.span] = [0, this.whole];
    this.gutter = 16 + 7.3 * clamp(Math.max(...this.lanes.map((lane) => lane.name.length)), 12, 32);
    this.height = this.lanes.reduce((top, lane) => (lane.top = top) + lane.height, FLAGS) + AXIS;
    this.canvas.style.height = `${this.height + 2}px`;
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    this.followPointer(choose);
  }

  get width() {
    return this.canvas.clientWidth - this.gutter - MARGIN;
  }

  // x is where an event is drawn; with none, the end of the run.
  x(index) {
    return this.gutter + (((this.places[index] ?? this.whole) - this.start) / this.span) * this.width;
  }

  // eventAt is the nearest in the lane at that point; outside the lanes, or in an empty one, of all.
  eventAt(x, y) {
    const lane = this.lanes.find(({ top, height, events }) => top <= y && y < top + height && events.length > 0);
    const [length, nth] = lane ? [lane.events.length, (n) => lane.events[n]] : [this.run.events.length, (n) => n];
    const next = firstWhere(length, (n) => this.x(nth(n)) >= x);
    const [before, after] = [nth(Math.max(0, next - 1)), nth(Math.min(length - 1, next))];
    return x - this.x(before) <= this.x(after) - x ? before : after;
  }

  followPointer(choose) {
    let drag;
    this.canvas.addEventListener("pointerdown", (e) => {
      drag = { x: e.offsetX, start: this.start, moved: false };
      this.canvas.setPointerCapture(e.pointerId);
    });
    this.canvas.addEventListener("pointermove", (e) => {
      const { at, who, what } = this.run.events[this.eventAt(e.offsetX, e.offsetY)];
      this.canvas.title = inert(`${seconds(at)} ${who} ${what}`);
      if (drag && (drag.moved ||= Math.abs(e.offsetX - drag.x) > 3)) this.look(drag.start - ((e.offsetX - drag.x) / this.width) * this.span, this.span);
    });
    this.canvas.addEventListener("pointerup", (e) => {
      if (drag && !drag.moved) choose(this.eventAt(e.offsetX, e.offsetY));
    });
    this.canvas.addEventListener("lostpointercapture", () => (drag = undefined));
  }

  look(start, span) {
    this.span = clamp(span, Math.min(10, this.whole), this.whole);
    this.start = clamp(start, 0, this.whole - this.span);
    this.draw();
  }

  // zoom centres on the chosen event.
  zoom(factor) {
    const span = clamp(this.span / factor, 10, this.whole);
    this.look(this.places[this.chosen] - span / 2, span);
  }

  show(index) {
    this.chosen = index;
    const place = this.places[index];
    if (place < this.start || place > this.start + this.span) this.zoom(1);
    else this.draw();
  }

  draw() {
    const { canvas, gutter } = this;
    const right = canvas.clientWidth;
    [canvas.width, canvas.height] = [right * devicePixelRatio, this.height * devicePixelRatio];
    const context = canvas.getContext("2d");
    const style = getComputedStyle(canvas);
    const names = ["paper", "panel", "rule", "ink", "faint", "link", "chosen", ...["good", "bad", "wary", "other"].flatMap((name) => [name, `${name}-wash`])];
    const colours = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(context, { font: `12px ${style.getPropertyValue("--mono")}`, textBaseline: "middle" });

    for (const lane of this.lanes) lane.draw(new Pen(context, colours, (index) => this.x(index), lane.top, lane.height, gutter, right));
    this.drawTimes(context, colours);
    this.drawMarks(context, colours);
    this.drawNames(context, colours);
  }

  drawTimes(context, colours) {
    const { events } = this.run;
    const top = this.height - AXIS;
    context.fillStyle = colours.rule;
    context.fillRect(0, top, this.canvas.clientWidth, 1);
    context.fillStyle = colours.faint;
    let last;
    for (let x = this.gutter; ; x += 70) {
      const index = firstWhere(events.length, (i) => this.x(i) >= x);
      x = this.x(index);
      if (index === events.length || x > this.canvas.clientWidth) return;
      const label = `${events[index].at.toFixed(1)}s`;
      if (label !== last) {
        context.fillRect(x, top, 1, 5);
        context.fillText(label, Math.min(x + 2, this.canvas.clientWidth - context.measureText(label).width - 2), top + AXIS / 2 + 2);
      }
      last = label;
    }
  }

  drawMarks(context, colours) {
    const bottom = this.height - AXIS;
    context.fillStyle = colours.link;
    context.fillRect(this.x(this.chosen) - 1, 0, 2, bottom);
    context.fillStyle = colours.bad;
    // Each flag flies to the left, as far as the one before it.
    let free = this.gutter;
    for (const { event, invariant } of this.run.marks.toSorted((a, b) => a.event - b.event)) {
      const x = this.x(event);
      const label = fit(context, invariant, x - free - 10);
      context.fillRect(x - 1, 0, 2, event === this.chosen ? bottom : FLAGS);
      context.fillRect(x - 0.5, 0, 1, bottom);
      context.fillText(label, x - 5 - context.measureText(label).width, FLAGS / 2 + 1);
      free = Math.max(free, x);
    }
  }

  drawNames(context, colours) {
    context.fillStyle = colours.panel;
    context.fillRect(0, 0, this.gutter - 2, this.height);
    for (const { name, top, key } of this.lanes) {
      // The end of a long name is what tells members apart.
      const shown = name.length > 32 ? `…${name.slice(-31)}` : name;
      [[shown, "ink"], ...(key?.(this.chosen) ?? [])].forEach(([text, colour], line) => {
        context.fillStyle = colours[colour];
        context.fillText(inert(text), 8, top + LANE / 2 + line * 18);
      });
    }
  }
}
