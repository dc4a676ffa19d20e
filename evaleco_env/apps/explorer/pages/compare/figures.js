// Each arm's figures in one round.

import { html, svg } from "../static/dom.js";
import { FORMATS, count } from "../static/format.js";
import { runAddress } from "../site/address.js";
import { legendItems, shareBar } from "../site/parts.js";
import { differences, hasMeasure, landmarks, spreadOf, valuesOf } from "./arms.js";

const spreadIn = (round, arm, key, provider) => spreadOf(arm.runs.map((run) => valuesOf(arm, run, key, provider)[round]));

const withSign = (text) => (/^[^−]*[1-9]/.test(text) && !text.includes("-") ? `+${text}` : text);

/** A sample of an arm's line. */
export function stroke({ colour, dashed }) {
  const line = svg("line", { x1: 1, x2: 27, y1: 6, y2: 6, stroke: colour, "stroke-dasharray": dashed });
  return svg("svg", { class: "stroke", width: 28, height: 12, "aria-hidden": "true" }, line);
}

/** On how many seeds an arm is above the first, and below it. */
function tally(values) {
  const known = values.filter(Number.isFinite);
  const [above, below] = [1, -1].map((sign) => known.filter((value) => Math.sign(value) === sign).length);
  const told = `Higher on ${above} and lower on ${below} of ${count(known.length, "shared seed")}`;
  return known.length > 0 && html("span", { role: "img", title: told, "aria-label": told }, `${above}↑ ${below}↓`);
}

function table(arm, { arms: [first], measures, provider, isRelative }, round) {
  const seeds = new Set(first.runs.map((run) => run.seed));
  const isPooled = arm.runs.length > 1;
  const isPaired = isPooled && arm !== first && arm.runs.some((run) => seeds.has(run.seed));
  const isDifference = isRelative && arm !== first;
  const heading = (text) => html("th", { scope: "col", class: "number" }, text);
  const row = ({ key, title, unit }) => {
    const paired = differences(arm, first, key, provider).map((run) => run[round]);
    const { mean, low, high } = isDifference ? spreadOf(paired) : spreadIn(round, arm, key, provider);
    const write = (value) => (isDifference ? withSign : String)(FORMATS[unit](value));
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, title),
      html("td", { class: "number" }, html("b", {}, write(mean))),
      isPooled && html("td", { class: "number muted range" }, Number.isFinite(mean) && `${write(low)}\u00a0to ${write(high)}`),
      isPaired && html("td", { class: "number muted" }, tally(paired)),
    );
  };
  const columns = [html("td"), heading(isDifference ? "Minus A" : "Mean"), isPooled && heading("10–90%"), isPaired && heading("vs A")];
  const rows = measures.filter(({ key }) => hasMeasure(arm, key, provider)).map(row);
  return html("table", {}, (isPooled || isDifference) && html("thead", {}, html("tr", {}, columns)), html("tbody", {}, rows));
}

function watchLinks(arm, { measures: [ranking], provider }, round) {
  const link = (run, text) => html("a", { class: "chip", href: runAddress(run, Math.min(round, arm.setup.rounds - 1)) }, text);
  if (arm.runs.length === 1) return link(arm.runs[0], `Watch seed ${arm.runs[0].seed}`);
  const marked = Object.entries(landmarks(arm, ranking.key, provider));
  const lead = html("span", { class: "muted lead" }, `Watch a run, by final ${ranking.title.toLowerCase()}`);
  return marked.length > 0 && [lead, marked.map(([rank, run]) => link(run, rank))];
}

/** A panel for each arm, and the key to their bars. */
export function figures(comparison, round) {
  const { arms } = comparison;
  const isLettered = arms.some((arm) => arm.setup !== arms[0].setup);
  const panel = (arm) =>
    html(
      "article",
      { class: "panel arm" },
      html(
        "header",
        {},
        stroke(arm),
        html("h3", {}, isLettered ? `${arm.letter} · ${arm.name}` : arm.name),
        arm.runs.length > 1 && html("span", { class: "muted small" }, count(arm.runs.length, "seed")),
      ),
      round >= arm.setup.rounds && html("p", { class: "muted small" }, `It ended in round ${arm.setup.rounds - 1}.`),
      shareBar(arm.setup.providers, arm.setup.providers.map(({ name }) => spreadIn(round, arm, "share", name).mean)),
      table(arm, comparison, round),
      html("div", { class: "chips" }, watchLinks(arm, comparison, round)),
    );
  return [html("ul", { class: "legend small" }, legendItems(arms.map((arm) => arm.setup))), arms.map(panel)];
}
