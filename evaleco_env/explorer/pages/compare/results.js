// What a comparison shows: a chart for each measure, and each arm's figures in one round.

import { lineChart } from "../static/chart.js";
import { html } from "../static/dom.js";
import { count, decimal, percent } from "../static/format.js";
import { runAddress } from "../site/address.js";
import { FORMATS, legendItems, shareBar } from "../site/parts.js";
import { landmarks, spreadOf, timesAbove, valuesOf } from "./arms.js";
import { stroke } from "./choices.js";

const TICK_FORMATS = { percent: (value) => percent(value), index: (value) => decimal(value), count: FORMATS.count };
const CHART_HEIGHT = 190;

const spreadIn = (round, arm, key, provider) => spreadOf(arm.runs.map((run) => valuesOf(arm, run, key, provider)[round]));

function seriesOf(arm, key, provider) {
  const spreads = Array.from({ length: arm.setup.rounds }, (_, round) => spreadIn(round, arm, key, provider));
  const [values, low, high] = ["mean", "low", "high"].map((part) => spreads.map((spread) => spread[part]));
  return { name: arm.label, colour: arm.colour, dashed: arm.dashed, values, ...(arm.runs.length > 1 && { low, high }) };
}

/** `comparison` is {arms, measures, provider, rounds}. Gives {element, chart} for each measure. */
export function charts({ arms, measures, provider, rounds }, onSeek) {
  return measures.map(({ key, title, meaning, unit }) => {
    const series = arms.map((arm) => seriesOf(arm, key, provider));
    if (arms.length === 1) {
      const [arm] = arms;
      const marked = Object.values(landmarks(arm, measures[0].key, provider));
      series.unshift(...marked.map((run) => ({ colour: arm.colour, faint: true, values: valuesOf(arm, run, key, provider) })));
    }
    const isKnown = series.some(({ values }) => values.some(Number.isFinite));
    const look = { format: FORMATS[unit], tickFormat: TICK_FORMATS[unit], height: CHART_HEIGHT, min: unit === "count" ? 0 : undefined };
    const chart = isKnown ? lineChart({ label: `${title} by round`, series, rounds, onSeek, ...look }) : null;
    const element = html(
      "section",
      { class: "panel" },
      html("h2", {}, title),
      html("p", { class: "muted small" }, meaning),
      chart?.element ?? html("p", { class: "notice small" }, "These runs do not have this figure."),
    );
    return { element, chart };
  });
}

function isPaired(arm, [first]) {
  const seeds = new Set(first.runs.map((run) => run.seed));
  return arm !== first && arm.runs.length > 1 && arm.runs.some((run) => seeds.has(run.seed));
}

function figureRow(arm, { key, title, unit }, { arms, provider }, round) {
  const { mean, low, high } = spreadIn(round, arm, key, provider);
  const write = FORMATS[unit];
  const isBand = arm.runs.length > 1 && Number.isFinite(mean);
  const { above, below, pairs } = timesAbove(arm, arms[0], key, provider, round);
  const tally = `${above} higher, ${below} lower`;
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, title),
    html("td", { class: "number" }, html("b", {}, write(mean))),
    arm.runs.length > 1 && html("td", { class: "number muted" }, isBand && `${write(low)} to ${write(high)}`),
    isPaired(arm, arms) && html("td", { class: "number muted" }, pairs > 0 && tally),
  );
}

function watchLinks(arm, { measures, provider }, round) {
  const link = (run, text) => html("a", { class: "chip", href: runAddress(run, Math.min(round, arm.setup.rounds - 1)) }, text);
  if (arm.runs.length === 1) return link(arm.runs[0], `Watch seed ${arm.runs[0].seed}`);
  const marked = Object.entries(landmarks(arm, measures[0].key, provider));
  const lead = html("span", { class: "muted" }, `Watch, by final ${measures[0].title.toLowerCase()}:`);
  return marked.length > 0 && [lead, marked.map(([rank, run]) => link(run, rank))];
}

/** A panel for each arm, and the key to their bars. */
export function figures(comparison, round) {
  const { arms, measures } = comparison;
  const heading = (text) => html("th", { scope: "col", class: "number" }, text);
  const panel = (arm) => {
    const isPooled = arm.runs.length > 1;
    const shares = arm.setup.providers.map(({ name }) => spreadIn(round, arm, "share", name).mean);
    const columns = [heading("Mean"), heading("Band"), isPaired(arm, arms) && heading(`Seeds against ${arms[0].letter}`)];
    return html(
      "article",
      { class: "panel arm" },
      html("header", {}, stroke(arm), html("h3", {}, arm.name), isPooled && html("span", { class: "muted small" }, count(arm.runs.length, "seed"))),
      round >= arm.setup.rounds && html("p", { class: "muted small" }, `It ended in round ${arm.setup.rounds - 1}.`),
      shareBar(arm.setup.providers, shares),
      html(
        "table",
        {},
        isPooled && html("thead", {}, html("tr", {}, html("td"), columns)),
        html("tbody", {}, measures.map((measure) => figureRow(arm, measure, comparison, round))),
      ),
      html("div", { class: "chips" }, watchLinks(arm, comparison, round)),
    );
  };
  return [html("ul", { class: "legend small" }, legendItems(arms.map((arm) => arm.setup))), arms.map(panel)];
}
