// The view as the page's address: run.html?run=ID&round=12&speed=2&actor=provider_0&chart=safety

export const SPEEDS = [0.5, 1, 2, 4];

const PAUSE = 350; // milliseconds between changes of address; Safari refuses more than 100 in 30 s

const usualView = (story) => ({ round: 0, speed: 1, actor: null, chart: story.measures.gap ? "gap" : "score" });

/** The view that the address asks for. Whatever this run does not have gives way to the usual. */
export function viewInAddress(story) {
  const asked = new URLSearchParams(location.search);
  const usual = usualView(story);
  const [round, speed, chart] = [
    Number.parseInt(asked.get("round"), 10),
    Number(asked.get("speed")),
    asked.get("chart"),
  ];
  return {
    round: round > 0 ? Math.min(round, story.lastRound) : usual.round,
    speed: SPEEDS.includes(speed) ? speed : usual.speed,
    actor: story.actor(asked.get("actor"))?.id ?? usual.actor,
    chart: Object.hasOwn(story.measures, chart) || Object.hasOwn(story.facts, chart) ? chart : usual.chart,
  };
}

/** The query that shows a view of a run. */
export function queryOf(run, story, view) {
  const query = new URLSearchParams({ run });
  for (const [key, usual] of Object.entries(usualView(story))) if (view[key] !== usual) query.set(key, view[key]);
  return `?${query}`;
}

/** Returns a function that keeps the address in step with the view. */
export function address(run, story) {
  let wanted = null;
  let waiting = false;

  function write() {
    waiting = wanted !== location.search;
    if (!waiting) return;
    history.replaceState(null, "", wanted);
    setTimeout(write, PAUSE);
  }

  return (view) => {
    wanted = queryOf(run, story, view);
    if (!waiting) write();
  };
}
