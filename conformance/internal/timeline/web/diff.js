// The chosen event in full: for a change, how the object differs from its last state.

const MOST_LINES = 2000;

const isNested = (value) => typeof value === "object" && value !== null && Object.keys(value).length > 0;
const field = (value, key) => (isNested(value) && Object.hasOwn(value, key) ? value[key] : undefined);

// under puts lines below their key. A key with just one key below it shares its line, so that a deep change stays in view.
function under(label, lines) {
  const depth = ({ text }) => text.search(/\S/);
  const [first, ...rest] = lines;
  if (first?.sign !== " " || rest.some((line) => depth(line) <= depth(first))) return [{ sign: " ", text: label }, ...lines];
  const key = first.text.trim();
  const path = `${label.replace(/:$/, "")}${key.startsWith("[") ? "" : "."}${key}`;
  return [{ sign: " ", text: path }, ...rest.map(({ sign, text }) => ({ sign, text: text.slice(2) }))];
}

// compare returns {sign, text} for each line that differs, below the keys that lead to it.
function compare(before, after, indent = "") {
  const keys = new Set([before, after].filter(isNested).flatMap(Object.keys));
  return [...keys].flatMap((key) => {
    const [old, now] = [field(before, key), field(after, key)];
    if (JSON.stringify(old) === JSON.stringify(now)) return [];
    const label = Array.isArray(after ?? before) ? `${indent}[${key}]` : `${indent}${key}:`;
    if (isNested(old) && isNested(now)) return under(label, compare(old, now, `${indent}  `));
    const side = (sign, value, inside) => {
      if (value === undefined) return [];
      return isNested(value) ? [{ sign, text: label }, ...inside()] : [{ sign, text: `${label} ${JSON.stringify(value)}` }];
    };
    return [
      ...side("-", old, () => compare(old, undefined, `${indent}  `)),
      ...side("+", now, () => compare(undefined, now, `${indent}  `)),
    ];
  });
}

function showLines(lines) {
  const shown = element("div", "");
  for (const { sign, text } of lines.slice(0, MOST_LINES)) {
    shown.append(element("div", `line ${{ "+": "added", "-": "removed" }[sign] ?? ""}`, `${sign} ${text}`));
  }
  if (lines.length > MOST_LINES) shown.append(element("div", "line later", `${lines.length - MOST_LINES} more lines are in trace.jsonl.`));
  return shown;
}

const showWhole = (value) => showLines(compare(undefined, value).map(({ text }) => ({ sign: " ", text })));

// essence puts the spec first, and leaves out the server's bookkeeping, which changes with every write.
function essence({ spec, metadata, ...rest }) {
  const { managedFields, resourceVersion, ...kept } = metadata ?? {};
  return { spec, ...rest, metadata: kept };
}

function showEvent(run, index) {
  const event = run.events[index];
  const { at, actor, cluster, change, ...rest } = run.recorded(index);
  const parts = [element("p", "", element("strong", "", `${event.who}: ${event.what}`))];
  for (const mark of run.marks.filter((mark) => mark.event === index)) {
    parts.push(element("p", "at-fault", mark.blamed ? `At fault for ${mark.invariant}.` : `By now ${mark.invariant} was violated.`));
  }
  if (change) {
    const before = event.before === undefined ? undefined : essence(run.recorded(event.before).change.object);
    if (change.type === "DELETED") parts.push(element("p", "faint", "The object is gone."));
    parts.push(showLines(compare(before, essence(change.object))));
    const whole = element("details", "", element("summary", "", change.type === "DELETED" ? "Its last state" : "The whole object"), showWhole(essence(change.object)));
    parts.push(Object.assign(whole, { open: change.type === "DELETED" }));
  } else {
    const inSeconds = (key, value) => (key === "since" || key === "sent" ? seconds(value / 1e9) : value);
    parts.push(showWhole(JSON.parse(JSON.stringify(rest, inSeconds))));
  }
  byId("moment").textContent = `${seconds(event.at)}, line ${index + 2} of trace.jsonl`;
  byId("detail").replaceChildren(...parts);
  showFirstChange(byId("detail"));
}

// showFirstChange scrolls just far enough for the first changed line, and for its new value.
function showFirstChange(pane) {
  const first = pane.querySelector(".removed, .added");
  const last = first?.matches(".removed") && first.nextElementSibling?.matches(".added") ? first.nextElementSibling : first;
  pane.scrollTop = first ? Math.min(first.offsetTop, last.offsetTop + last.offsetHeight - pane.clientHeight) : 0;
}
