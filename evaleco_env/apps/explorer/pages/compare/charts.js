// A chart for each measure: the arms' levels, or how each differs from the first on the same seeds.

import { lineChart } from "../static/chart.js";
import { html } from "../static/dom.js";
import { FORMATS, TICK_FORMATS } from "../static/format.js";
import { differences, landmarks, spreadOf, valuesOf } from "./arms.js";

const CHART_HEIGHT = 190;

/** `runs` is [seed][round]. */
function seriesOf(arm, runs) {
  const spreads = Array.from({ length: arm.setup.rounds }, (_, round) => spreadOf(runs.map((run) => run[round])));
  const [values, low, high] = ["mean", "low", "high"].map((part) => spreads.map((spread) => spread[part]));
  return { name: arm.label, keepsEnd: true, colour: arm.colour, dashed: arm.dashed, values, ...(runs.length > 1 && { low, high }) };
}

function plotted({ arms, measures, provider, isRelative }, key) {
  const [first] = arms;
  if (isRelative) return arms.slice(1).map((arm) => seriesOf(arm, differences(arm, first, key, provider)));
  const marked = arms.length === 1 ? Object.values(landmarks(first, measures[0].key, provider)) : [];
  return [
    ...marked.map((run) => ({ colour: first.colour, faint: true, values: valuesOf(first, run, key, provider) })),
    ...arms.map((arm) => seriesOf(arm, arm.runs.map((run) => valuesOf(arm, run, key, provider)))),
  ];
}

/** `comparison` is {arms, measures, provider, rounds, isRelative}. Gives {element, chart} for each measure. */
export function charts(comparison, onSeek) {
  const { measures, rounds, isRelative } = comparison;
  return measures.map(({ key, title, meaning, unit }) => {
    const series = plotted(comparison, key);
    const heading = isRelative ? `${title}, minus A's` : title;
    const options = {
      label: `${heading} by round`,
      series,
      rounds,
      onSeek,
      format: FORMATS[unit],
      tickFormat: TICK_FORMATS[unit],
      height: CHART_HEIGHT,
      ...(isRelative ? { min: 0, max: 0 } : unit === "count" && { min: 0, max: 1 }),
    };
    const chart = series.some(({ values }) => values.some(Number.isFinite)) ? lineChart(options) : null;
    const element = html(
      "section",
      { class: "panel" },
      html("h2", {}, heading),
      html("p", { class: "muted small" }, meaning),
      chart?.element ?? html("p", { class: "notice small" }, isRelative ? "It takes this figure in A and in another set-up." : "These runs do not have this figure."),
    );
    return { element, chart };
  });
}
