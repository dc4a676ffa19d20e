// The round in detail, with a column for each provider: its scores by benchmark, and its share of each kind of user.

import { byId, fill, html } from "../static/dom.js";
import { decimal, percent, words } from "../static/format.js";
import { weightsBar } from "../static/skills.js";
import { skillsKey } from "./benchmarks.js";

const MOST_COLUMNS = 6; // on a phone, where more wrap
const DEEPEST_TINT = 55; // percent of a provider's colour, on which text is still easy to read

/** `rows` have a `name`, and by provider `values` and `depths` from 0 to 1. The best of a row is bold. */
function table(story, corner, rows, write) {
  const head = ({ name, colour }) => html("th", { scope: "col", style: { "--colour": colour }, title: name }, name);
  const cell = ({ values, depths }, p) =>
    html(
      "td",
      {
        class: values[p] === Math.max(...values) && "best",
        style: { "--colour": story.providers[p].colour, "--tint": `${Math.round(DEEPEST_TINT * depths[p])}%` },
      },
      write(values[p]),
    );
  return [
    html("thead", {}, html("tr", {}, html("th", { scope: "col" }, corner), story.providers.map(head))),
    html(
      "tbody",
      {},
      rows.map((row) =>
        html(
          "tr",
          {},
          html("th", { scope: "row" }, row.name),
          story.providers.map((_, p) => cell(row, p)),
        ),
      ),
    ),
  ];
}

function benchmarkRow({ name, type, scores, weights }, round) {
  const values = scores[round];
  const best = Math.max(...values);
  const privacy = type !== "public" && html("span", { class: "badge" }, words(type).toLowerCase());
  return { name: [name, " ", privacy, weights?.some(Boolean) && weightsBar(weights)], values, depths: values.map((value) => (value === best ? 0.6 : 0)) };
}

export function tables(story) {
  byId("users-panel").hidden = !story.user_groups.length;
  byId("content").style.setProperty("--columns", Math.min(MOST_COLUMNS, story.providers.length));
  fill(byId("skills"), story.benchmarks.some(({ weights }) => weights) && skillsKey());
  let shown = null;
  return ({ round }) => {
    if (round === shown) return;
    shown = round;
    const groups = story.user_groups.map(({ name, shares }) => ({
      name: words(name).replace(/\bhr\b/, "HR"),
      values: shares[round],
      depths: shares[round],
    }));
    fill(
      byId("benchmarks"),
      table(
        story,
        "Benchmark",
        story.scoredBenchmarks(round).map((each) => benchmarkRow(each, round)),
        decimal,
      ),
    );
    fill(byId("users"), table(story, "Use case", groups, percent));
  };
}
