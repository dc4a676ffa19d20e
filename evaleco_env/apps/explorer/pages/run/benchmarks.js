// A leaderboard that rotates: what its benchmarks test beside what users want, and when each was listed.

import { byId, fill, html, swatch } from "../static/dom.js";
import { percent } from "../static/format.js";
import { SKILL_COLOURS, SKILLS, mostly, weightsBar } from "../static/skills.js";
import { stays, timeline } from "../static/timeline.js";

export const skillsKey = () => SKILLS.map((skill, d) => html("li", {}, swatch(SKILL_COLOURS[d]), skill));

const listedIn = (story) => story.rounds.map((_, round) => story.scoredBenchmarks(round).map(({ name }) => name));

const tile = (name, remark, weights, kind = "") =>
  html("div", { class: kind }, html("p", {}, html("b", {}, name), remark), weights && [weightsBar(weights), html("p", { class: "muted" }, mostly(weights, 1))]);

export function board(story) {
  const tastes = story.measures[story.featured.tastes]?.values;
  if (!tastes) return () => {};
  const all = stays(listedIn(story));
  byId("board").hidden = false;
  return ({ round }) => {
    const listed = all.filter(({ first, last }) => first <= round && round <= last).map(({ name, first }) => {
      const isNew = round > 0 && first === round;
      return tile(name, isNew && html("span", { class: "badge" }, "New"), story.benchmarks.find((each) => each.name === name).weights);
    });
    const fit = html("span", { class: "muted" }, `Leaderboard fit ${percent(story.facts.leaderboard_fit?.values[round])}`);
    fill(
      byId("board"),
      html("div", { class: "tiles" }, tile("What users want", null, tastes.map((levels) => levels[round]), "wanted"), listed),
      html("div", { class: "title" }, html("ul", { class: "legend muted" }, skillsKey()), fit),
    );
  };
}

/** Only where a benchmark ever leaves. */
export function rotation(story) {
  const listed = listedIn(story);
  if (stays(listed).every(({ last }) => last === story.lastRound)) return () => {};
  const barOf = (name) => {
    const { weights } = story.benchmarks.find((each) => each.name === name);
    const background = weights && SKILL_COLOURS[weights.indexOf(Math.max(...weights))];
    return weights && html("span", { class: "weights", title: mostly(weights, 2), style: { background } });
  };
  byId("rotation-panel").hidden = false;
  fill(byId("rotation"), timeline(listed, listed.length, barOf));
  return ({ round }) => byId("rotation").style.setProperty("--now", (round + 0.5) / listed.length);
}
