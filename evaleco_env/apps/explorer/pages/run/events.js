// How an event is named, drawn and ranked, wherever it appears.

import { byId, html } from "../static/dom.js";
import { words } from "../static/format.js";

const SEVERITY_WEIGHTS = { minor: 0, moderate: 2, major: 5, critical: 7 };
const KIND_WEIGHTS = { shock: 6, regulation: 4, benchmark: 3, tastes: 4.5 };
const STUDY_WEIGHTS = { exposure: 6, finding: 4.5, sponsorship: 3.5, hidden_sponsorship: 3.5, private_finding: 4.5, viral: 1 };
const USUAL_WEIGHT = 2;

/** How much an event matters. Headlines that are no event weigh `HEADLINE_WEIGHT`. */
export const weightOf = ({ kind, type }) =>
  ({ incident: SEVERITY_WEIGHTS, study: STUDY_WEIGHTS })[kind]?.[type] ?? KIND_WEIGHTS[kind] ?? USUAL_WEIGHT;
export const HEADLINE_WEIGHT = 1;

export const isNotable = (event) => weightOf(event) > HEADLINE_WEIGHT;

export function titleOf({ kind, type }) {
  if (kind === "incident" || kind === "benchmark") return `${words(type)} ${kind}`;
  return kind === "shock" ? "Outside event" : words(type ?? kind);
}

/** Each kind has a shape of its own, so that colour is never the only sign. */
export const markOf = ({ kind, type }) => html("span", { class: "mark", "data-kind": kind, "data-type": type });

export const tagOf = (event) => html("span", { class: "tag" }, markOf(event), titleOf(event));

/** Go to the view that tells most about an event, with whom it struck in sight. */
export function showEvent(event, change) {
  change({ round: event.round, actor: event.by ?? event.about ?? null, playing: false });
  const actor = event.about ?? event.by;
  const place = actor ? byId("stage").querySelector(`[data-actor="${actor}"]`) : byId(event.kind === "tastes" ? "board" : "stories");
  const { top, bottom } = place.getBoundingClientRect();
  if (top < byId("controls").getBoundingClientRect().bottom || bottom > innerHeight) place.scrollIntoView({ block: "center" });
}
