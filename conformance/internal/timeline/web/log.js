// The operator's log around the chosen time.

const LINES_BEFORE = 200;
const LINES_AFTER = 50;
const LONGEST_LINE = 4000;

class Log {
  constructor(outputs) {
    // What it said while it was being stopped comes after every event, though a virtual clock stands still meanwhile.
    this.lines = outputs.flatMap(({ at, text, late }) => text.replace(/\r?\n$/, "").split(/\r?\n/).map((line) => ({ at: late ? Infinity : at, line })));
  }

  show(at) {
    const pane = byId("log");
    if (this.lines.length === 0) {
      pane.replaceChildren(element("p", "faint", "The operator logged nothing."));
      return;
    }
    const split = firstWhere(this.lines.length, (i) => this.lines[i].at > at);
    const [first, end] = [Math.max(0, split - LINES_BEFORE), Math.min(this.lines.length, split + LINES_AFTER)];
    const show = (className) => ({ line }) => {
      const uncoloured = line.slice(0, LONGEST_LINE).replace(/\x1b\[[\d;]*m/g, "");
      return element("div", className, uncoloured + (line.length > LONGEST_LINE ? "..." : ""));
    };
    const omitted = (count, when) => (count > 0 ? [element("p", "faint", `${count} ${when} lines are in operator.log.`)] : []);
    const silence = split > 0 ? at - this.lines[split - 1].at : 0;
    const now = element("p", "now", `${seconds(at)}, the chosen event${silence >= 1 ? `, after ${silence.toFixed(0)}s with nothing logged` : ""}`);
    pane.replaceChildren(
      ...omitted(first, "earlier"),
      ...this.lines.slice(first, split).map(show("line")),
      now,
      ...this.lines.slice(split, end).map(show("line later")),
      ...omitted(this.lines.length - end, "later"),
    );
    pane.scrollTop = now.offsetTop - pane.clientHeight * 0.7;
  }
}
