// The view as the page's address: run.html?run=ID&round=12&speed=2&actor=provider_0&chart=safety

import { queryOf, writeAddress } from "../site/address.js";

export const SPEEDS = [0.5, 1, 2, 4];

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

const stateOf = (run, { round, speed, actor, chart }) => ({ run, round, speed, actor: actor ?? "", chart });

/** The query that shows a view of a run. */
export const viewQuery = (run, story, view) => queryOf(stateOf(run, view), usualView(story));

/** Returns a function that keeps the address in step with the view. */
export const address = (run, story) => (view) => writeAddress(stateOf(run, view), usualView(story));
