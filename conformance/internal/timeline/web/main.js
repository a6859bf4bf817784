// The folder may have moved since the page was made, so the command is worked out from where it is now.
function locate() {
  if (/\/cells\/[^/]+\/runs\/[^/]+\/[^/]*$/.test(location.pathname)) byId("overview").href = "../../../../index.html";
  if (location.protocol !== "file:" || !byId("replay")) return;
  const folder = decodeURIComponent(location.pathname).replace(/\/[^/]*$/, "");
  if (folder !== inert(folder) || folder.includes("\n")) return;
  byId("replay").textContent = `seatrial replay ${/^[\w@%+=:,./-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", `'"'"'`)}'`}`;
  byId("here").hidden = true;
}

function present(run) {
  const log = new Log(run.log);
  const chart = new Chart(run, choose);
  const list = new EventList(run, choose);
  let chosen;

  function choose(index) {
    chosen = clamp(index, 0, run.events.length - 1);
    chart.show(chosen);
    list.show(chosen);
    showEvent(run, chosen);
    log.show(run.events[chosen].at);
  }

  function nextViolation() {
    const marked = [...new Set(run.marks.map((mark) => mark.event))];
    if (marked.length > 0) choose(marked[(marked.indexOf(chosen) + 1) % marked.length]);
  }

  const buttons = { "to-violation": nextViolation, "zoom-in": () => chart.zoom(2), "zoom-out": () => chart.zoom(0.5), "zoom-all": () => chart.zoom(0) };
  for (const [id, press] of Object.entries(buttons)) byId(id).addEventListener("click", press);
  byId("to-violation").hidden = run.marks.length === 0;

  const anywhere = {
    v: nextViolation, "+": buttons["zoom-in"], "=": buttons["zoom-in"], "-": buttons["zoom-out"], 0: buttons["zoom-all"],
    j: () => list.move(1), k: () => list.move(-1), "/": () => byId("search").focus(),
  };
  // Elsewhere these keys scroll.
  const moves = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 15, PageUp: -15, End: Infinity, Home: -Infinity };
  addEventListener("keydown", (e) => {
    if (e.ctrlKey || e.metaKey || e.altKey) return;
    if (e.target === byId("search")) {
      if (e.key !== "Enter") return;
      byId("events").focus();
    } else if (e.key in moves && [byId("events"), byId("chart")].includes(e.target)) list.move(moves[e.key]);
    else if (e.key in anywhere) anywhere[e.key]();
    else return;
    e.preventDefault();
  });

  const linked = (hash) => /^#event-(\d+)$/.exec(hash)?.[1];
  addEventListener("click", (e) => {
    const index = linked(e.target.closest("a")?.hash);
    if (index === undefined) return;
    choose(Number(index));
    byId("events").focus();
  });

  choose(Number(linked(location.hash) ?? run.marks[0]?.event ?? run.events.findLastIndex((event) => !event.routine)));
  // A long run opens on the part around that event.
  chart.zoom(chart.whole / 800);
  byId("events").focus({ preventScroll: true });
}

locate();
try {
  const run = await loadRun();
  if (run.events.length > 0) {
    byId("viewer").hidden = false;
    present(run);
    byId("loading").hidden = true;
  } else {
    byId("loading").textContent = "There is no timeline, since the run left no events that can be read.";
  }
} catch (error) {
  byId("loading").textContent = `The timeline could not be shown: ${error}`;
  throw error;
} finally {
  document.body.dataset.loaded = "true";
}
