// The benchmarks that are on the leaderboard, for a seat that knows what they test.

import { aside, bold, box, fold, hint, panel, tight } from "./parts.js";
import { fill, html, swatch } from "./static/dom.js";
import { mostly, SKILL_COLOURS, SKILLS, weightsBar } from "./static/skills.js";
import { stays, timeline } from "./static/timeline.js";

const SKILLS_SHOWN = 2;

export function benchmarksPanel({ weights, benchmarks, rounds, now: first }) {
  const [current, past] = [tight(), box()];
  const key = SKILLS.map((skill, d) => html("span", { class: "named" }, swatch(SKILL_COLOURS[d]), skill));
  const history = fold("When each was listed", past, { hidden: !first.fields.listed });
  const weightsOf = (name) => weights[benchmarks.indexOf(name)];
  const row = (name, levels, remark) =>
    box(
      "benchmark",
      box("", bold(name), aside(remark)),
      weightsBar(levels),
      aside(`Mostly ${mostly(levels, SKILLS_SHOWN)}`),
    );

  function update({ now: { fields, agent }, seen, next_rotation: rotation, done }) {
    const listed = seen[agent].listed?.map((places) => places.map((b) => benchmarks[Math.round(b)]));
    const names = listed?.at(-1) ?? benchmarks.filter((_, b) => fields.benchmark_active[b]);
    function remark(name) {
      if (!listed) return fields.benchmark_saturated[benchmarks.indexOf(name)] ? "Scores have stalled" : "";
      const { first: since } = stays(listed).findLast((stay) => stay.name === name);
      return `Since round ${since}`;
    }
    const needs = fields.coming_needs ?? fields.consumer_signal;
    fill(
      current,
      names.map((name) => row(name, weightsOf(name), remark(name))),
      rotation && hint(`One of them will have been replaced by round ${rotation}.`),
      needs && box("needs", row("What users want", needs, fields.coming_needs ? "" : "By your noisy survey")),
    );
    if (listed)
      fill(
        past,
        timeline(listed, rounds, (name) => weightsBar(weightsOf(name))),
      );
    history.open ||= done;
  }

  if (!weights) return { element: null, update() {} };
  return {
    element: panel("Benchmarks on the leaderboard", [current, box("row small key", key), history], "leading"),
    update,
  };
}
