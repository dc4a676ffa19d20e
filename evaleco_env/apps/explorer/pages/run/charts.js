// The two charts under the stage, and the round's figures for the whole market.

import { areaChart, lineChart } from "../static/chart.js";
import { byId, fill, html } from "../static/dom.js";
import { FORMATS, TICK_FORMATS, words } from "../static/format.js";
import { SKILL_COLOURS, SKILLS } from "../static/skills.js";

const HEIGHT = 190;
const COLOURS = ["#33319c", "#c2354f", "#11633a", "#8a5a00", "#a23fb5", "#1b1f27"]; // of lines that are no provider's
const HUES = 8; // as in palette.py; later providers have tints of them
const DASHES = [false, "6 3", "2 4"]; // for each time round the hues

/** A measure that reports another has that one beside it, in thin lines: everyone's, or the chosen provider's. */
function providerSeries(story, measure, chosen) {
  const isOneChosen = story.providers.some(({ id }) => id === chosen);
  const own = story.providers.map(({ id, name, colour }, p) => ({
    name,
    colour,
    values: measure.values[p],
    dashed: DASHES[Math.floor(p / HUES) % DASHES.length],
    dimmed: isOneChosen && id !== chosen,
  }));
  const reported = story.measures[measure.reports];
  const beside = reported ? own.map((series, p) => ({ ...series, values: reported.values[p], faint: true })) : [];
  return [...beside.filter(({ dimmed }) => !dimmed), ...own];
}

export function optionsOf(story, key, chosen) {
  const measure = story.measures[key] ?? story.facts[key];
  return {
    label: `${measure.title} by round`,
    series: measure.names
      ? measure.names.map((name, n) => ({ name: words(name), colour: SKILL_COLOURS[SKILLS.indexOf(words(name))] ?? COLOURS[n % COLOURS.length], values: measure.values[n] }))
      : key in story.measures
        ? providerSeries(story, measure, chosen)
        : [{ name: "Market", colour: COLOURS[0], values: measure.values }],
    format: FORMATS[measure.unit],
    tickFormat: TICK_FORMATS[measure.unit],
    min: measure.unit === "index" ? undefined : 0,
    max: measure.unit === "signed" ? 0 : undefined,
  };
}

/** The options that every chart of the page starts with. */
export const chartFrame = (change) => ({
  height: HEIGHT,
  veil: true,
  label: "",
  onSeek: (round) => change({ round, playing: false }),
});

export function charts(story, change) {
  const common = chartFrame(change);
  const [shares, chosen] = [story.measures.share && areaChart(common), lineChart(common)];
  byId("shares").hidden = !shares;
  if (shares) byId("shares").append(shares.element);
  byId("chosen").append(chosen.element);

  const chooser = byId("chart-choice");
  const group = (label, table) =>
    Object.keys(table).length > 0 &&
    html(
      "optgroup",
      { label },
      Object.entries(table).map(([key, { title }]) => html("option", { value: key }, title)),
    );
  fill(chooser, group("By provider", story.measures), group("The whole market", story.facts));
  chooser.addEventListener("change", () => change({ chart: chooser.value }));

  let shown = {};
  return (view) => {
    if (view.actor !== shown.actor || view.chart !== shown.chart) {
      shares?.update({ ...optionsOf(story, "share", view.actor), max: 1 });
      chosen.update(optionsOf(story, view.chart, view.actor));
      chooser.value = view.chart;
      fill(byId("chart-meaning"), (story.measures[view.chart] ?? story.facts[view.chart]).meaning);
    }
    shown = view;
    shares?.setCursor(view.round);
    chosen.setCursor(view.round);
  };
}

export function facts(story, change) {
  function choose(chart) {
    change({ chart });
    byId("chosen").scrollIntoView({ block: "nearest" });
    byId("chosen").querySelector(".chart").focus({ preventScroll: true });
  }
  const tiles = Object.entries(story.facts).map(([key, fact]) => {
    const value = html("b");
    const children = [html("span", {}, fact.title), value, html("span", { class: "muted" }, fact.meaning)];
    return {
      key,
      fact,
      value,
      element: html("button", { class: "fact", onclick: () => choose(key) }, children),
    };
  });
  fill(
    byId("facts"),
    tiles.map(({ element }) => element),
  );
  return ({ round, chart }) => {
    for (const { key, fact, value, element } of tiles) {
      fill(value, FORMATS[fact.unit](fact.values[round]));
      element.setAttribute("aria-pressed", key === chart);
    }
  };
}
