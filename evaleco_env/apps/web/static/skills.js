// The six skills as every page names and colours them. Needs chart.css.

import { html } from "./dom.js";
import { percent, sum } from "./format.js";

export const SKILLS = ["Reasoning", "Coding", "Knowledge", "Safety", "Communication", "Agentic"];

/** Unlike the providers' colours, beside which they often stand. */
export const SKILL_COLOURS = ["#5b4fc7", "#12808a", "#a07a12", "#c23b52", "#6d9b2c", "#8a8f9c"];

/** `{ skill, level }` for each skill, highest first. */
export const ranked = (levels) =>
  SKILLS.map((skill, d) => ({ skill: skill.toLowerCase(), level: levels[d] })).sort((a, b) => b.level - a.level);

/** mostly(weights, 2) is "coding 60%, reasoning 25%". */
export const mostly = (weights, count) =>
  ranked(weights)
    .slice(0, count)
    .map(({ skill, level }) => `${skill} ${percent(level / sum(weights))}`)
    .join(", ");

/** A chart's series, from a list of six levels for each round. */
export const skillSeries = (rounds) =>
  SKILLS.map((name, d) => ({ name, colour: SKILL_COLOURS[d], values: rounds.map((levels) => levels[d]) }));

/** One bar, shared out by skill. */
export function weightsBar(weights) {
  const part = (weight, d) =>
    html("span", { title: SKILLS[d], style: { flex: `${weight / sum(weights)} 0 0`, background: SKILL_COLOURS[d] } });
  return html(
    "span",
    { class: "weights", role: "img", "aria-label": mostly(weights, SKILLS.length) },
    weights.map(part),
  );
}
