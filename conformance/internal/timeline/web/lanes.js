// The lanes of the chart. Each has a name, a height, a way to draw itself with a Pen, and the events that a click in it may choose.

const LANE = 22;

const STATE_COLOURS = {
  ready: "good", pending: "faint", joining: "wary", unready: "wary", terminating: "faint", leaving: "other", left: "bad", crashlooping: "bad",
};

function lanesOf(run) {
  const where = (holds) => [...run.events.keys()].filter((index) => holds(run.events[index]));
  const ofKind = (...kinds) => where((event) => kinds.includes(event.kind));
  return [
    scenarioLane(run, ofKind("step"), ofKind("step", "outcome", "missed")),
    ...faultLanes(run),
    operatorLane(run, ofKind("write", "refused", "process")),
    ...run.members.flatMap((member) => [memberLane(member, where((event) => event.pod === member.pod && !event.routine)), ...roleLanes(member)]),
    ...clientLanes(run, ofKind("ack", "lost")),
    sizeLane(run.sizes),
  ];
}

function scenarioLane(run, steps, events) {
  const draw = (pen) => {
    steps.forEach((from, n) => pen.band(from, steps[n + 1], "link", run.events[from].what));
    for (const index of events) if (run.events[index].kind === "missed") pen.tick(index, "bad");
  };
  return { name: "scenario", height: LANE, events, draw };
}

// Faults that overlap get a lane each.
function faultLanes(run) {
  const rows = [[]];
  for (const fault of run.faults) {
    const free = rows.find((row) => row.length === 0 || row.at(-1).ended < fault.armed);
    if (free) free.push(fault);
    else rows.push([fault]);
  }
  return rows.map((faults, n) => ({
    name: n === 0 ? "faults" : "",
    height: LANE,
    events: faults.flatMap(({ armed, fired, ended }) => [armed, fired, ended]).filter((index) => index !== undefined),
    draw(pen) {
      for (const { armed, fired, ended, text } of faults) {
        pen.band(armed, ended, fired === undefined ? "faint" : "wary", fired === undefined ? `${text}, which never took effect` : text);
      }
    },
  }));
}

function operatorLane(run, events) {
  const colours = { write: "link", refused: "wary", process: "other" };
  const draw = (pen) => {
    for (const index of events) pen.tick(index, colours[run.events[index].kind]);
  };
  return { name: "operator", height: LANE, events, draw };
}

function memberLane({ pod, phases }, events) {
  const draw = (pen) => {
    phases.forEach(({ from, state }, n) => {
      if (state !== "gone") pen.band(from, phases[n + 1]?.from, STATE_COLOURS[state], state);
    });
  };
  return { name: pod, height: LANE, events, draw };
}

function roleLanes({ roles }) {
  const draw = (pen) => {
    roles.forEach(({ from, state, primary }, n) => {
      if (state !== "") pen.band(from, roles[n + 1]?.from, primary ? "link" : "faint", state);
    });
  };
  return roles ? [{ name: "  role", height: LANE, events: roles.map(({ from }) => from), draw }] : [];
}

// Lost writes are drawn last, so that no other mark hides one.
function clientLanes(run, events) {
  const draw = (pen) => {
    for (const index of events) pen.tick(index, "good");
    for (const index of events) if (run.events[index].kind === "lost") pen.tick(index, "bad");
  };
  return events.length > 0 ? [{ name: "writes", height: LANE, events, draw }] : [];
}

function sizeLane(sizes) {
  const most = sizes.reduce((most, { wanted, ready }) => Math.max(most, wanted, ready), 1);
  const draw = (pen) => {
    pen.graph(sizes.map(({ from, ready }) => [from, ready / most]), "good", { fill: true });
    pen.graph(sizes.map(({ from, wanted }) => [from, wanted / most]), "ink", { fill: false });
  };
  const key = (chosen) => {
    const { wanted = 0, ready = 0 } = sizes.findLast(({ from }) => from <= chosen) ?? {};
    return [[`╌ ${wanted} wanted`, "ink"], [`■ ${ready} ready`, "good"]];
  };
  return { name: "members", height: 3 * LANE, events: sizes.map(({ from }) => from), draw, key };
}
