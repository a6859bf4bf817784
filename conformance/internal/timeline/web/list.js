// The list of events. Only the rows in sight exist, so its length costs nothing.

const ROW = 20;

class EventList {
  constructor(run, choose) {
    this.run = run;
    this.choose = choose;
    this.chosen = 0;
    this.marked = new Set(run.marks.map((mark) => mark.event));
    this.pane = byId("events");
    this.pane.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.show(this.chosen)).observe(this.pane);
    this.pane.addEventListener("pointerdown", (e) => {
      const row = e.target.closest(".row");
      if (row) choose(Number(row.dataset.event));
    });
    for (const id of ["search", "routine"]) byId(id).addEventListener("input", () => this.filter());
    this.filter();
  }

  filter() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const routine = byId("routine").checked;
    this.shown = [];
    this.run.events.forEach((event, index) => {
      const text = `${event.who} ${event.what}`.toLowerCase();
      if ((routine || !event.routine || this.marked.has(index)) && words.every((word) => text.includes(word))) this.shown.push(index);
    });
    byId("shown").textContent = `${this.shown.length} of ${this.run.events.length}`;
    byId("rows").style.height = `${this.shown.length * ROW}px`;
    this.show(this.chosen);
  }

  // place is the row of an event or, if it is filtered out, of the next one.
  place(index) {
    return firstWhere(this.shown.length, (row) => this.shown[row] >= index);
  }

  // move chooses the event that is so many rows further on.
  move(rows) {
    const row = this.place(this.chosen);
    const skipped = rows > 0 && this.shown[row] !== this.chosen ? 1 : 0;
    if (this.shown.length > 0) this.choose(this.shown[clamp(row + rows - skipped, 0, this.shown.length - 1)]);
  }

  show(index) {
    this.chosen = index;
    const top = this.place(index) * ROW;
    const { scrollTop, clientHeight } = this.pane;
    if (top < scrollTop || top + ROW > scrollTop + clientHeight) this.pane.scrollTop = top - Math.round((clientHeight * 0.7) / ROW) * ROW;
    this.draw();
  }

  draw() {
    const first = Math.floor(this.pane.scrollTop / ROW);
    const inSight = this.shown.slice(first, first + Math.ceil(this.pane.clientHeight / ROW) + 1);
    byId("rows").replaceChildren(...inSight.map((index, n) => this.row(index, first + n)));
    if (inSight.includes(this.chosen)) this.pane.setAttribute("aria-activedescendant", `row-${this.chosen}`);
    else this.pane.removeAttribute("aria-activedescendant");
  }

  row(index, place) {
    const { at, who, what, routine } = this.run.events[index];
    const className = this.marked.has(index) ? "row at-fault" : routine ? "row routine" : "row";
    const row = element("div", className, element("span", "number", seconds(at)), element("span", "who", who), element("span", "what", what));
    Object.assign(row, { id: `row-${index}`, role: "option", ariaSelected: String(index === this.chosen), ariaPosInSet: place + 1, ariaSetSize: this.shown.length });
    row.dataset.event = index;
    row.style.top = `${place * ROW}px`;
    return row;
  }
}
