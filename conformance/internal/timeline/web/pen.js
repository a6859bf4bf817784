// A Pen draws in one lane. It takes events for places, and the style sheet's names for colours.

class Pen {
  constructor(context, colours, x, top, height, left, right) {
    Object.assign(this, { context, colours, x, top, height, left, right });
    this.drawn = new Set();
  }

  // isNew lets a thing be drawn once in a column of pixels, however many events share that.
  isNew(thing, x) {
    const key = `${thing} ${Math.round(x)}`;
    return !this.drawn.has(key) && Boolean(this.drawn.add(key));
  }

  // band reaches to the end of the run if it has no end of its own.
  band(from, to, colour, label) {
    const { context, colours, top, height } = this;
    const [start, end] = [this.x(from), this.x(to)];
    if (end < this.left || start > this.right) return;
    const [left, right] = [Math.max(start, this.left), Math.min(end, this.right)];
    if (right - left < 1.5 && !this.isNew(colour, left)) return;
    context.fillStyle = colours[{ link: "chosen", faint: "rule" }[colour] ?? `${colour}-wash`];
    context.fillRect(left, top + 2, right - left, height - 4);
    context.fillStyle = colours[colour];
    context.fillRect(start, top + 2, 1.5, height - 4);
    if (right - left < 20) return;
    context.fillStyle = colours[colour === "link" || colour === "faint" ? "ink" : colour];
    context.fillText(fit(context, label, right - left - 7), left + 5, top + height / 2);
  }

  tick(index, colour) {
    const x = Math.round(this.x(index));
    if (x < this.left || x > this.right || !this.isNew(colour, x)) return;
    this.context.fillStyle = this.colours[colour];
    this.context.fillRect(x - 1, this.top + 4, 2, this.height - 8);
  }

  // graph joins [event, share of the height] pairs by steps.
  graph(points, colour, { fill }) {
    const { context, colours } = this;
    const y = (share) => this.top + this.height - 4 - share * (this.height - 12);
    const x = (index) => clamp(this.x(index), this.left - 2, this.right + 2);
    context.save();
    context.beginPath();
    context.moveTo(x(0), y(0));
    let [level, last] = [0, 0];
    for (const [index, share] of points) {
      if (share === level) continue;
      if (this.isNew(colour + share, x(index))) {
        context.lineTo(x(last), y(level));
        context.lineTo(x(index), y(level));
        context.lineTo(x(index), y(share));
      }
      [level, last] = [share, index];
    }
    context.lineTo(x(last), y(level));
    context.lineTo(x(undefined), y(level));
    Object.assign(context, { strokeStyle: colours[colour], fillStyle: colours[`${colour}-wash`], lineWidth: fill ? 2 : 1.5 });
    context.setLineDash(fill ? [] : [5, 3]);
    context.stroke();
    if (fill) {
      context.lineTo(x(undefined), y(0));
      context.fill();
    }
    context.restore();
  }
}

// fit shortens a label to a width, or drops it. The font is of fixed width.
function fit(context, label, width) {
  const room = Math.floor(width / context.measureText("m").width);
  if (label.length <= room) return inert(label);
  const [verb] = label.split(":", 1);
  if (verb.length <= room && room < verb.length + 6) return inert(verb);
  return room < 5 ? "" : `${inert(label.slice(0, room - 1))}…`;
}
