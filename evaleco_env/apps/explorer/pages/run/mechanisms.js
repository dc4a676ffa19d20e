// A chart for each measure that the run's game and mechanisms declare.

import { lineChart } from "../static/chart.js";
import { byId, fill, html } from "../static/dom.js";
import { chartFrame, optionsOf } from "./charts.js";

export function mechanisms(story, change) {
  const panels = story.study_measures.map((key) => {
    const { title, meaning } = story.measures[key] ?? story.facts[key];
    const chart = lineChart(chartFrame(change));
    const heading = html("div", { class: "title" }, html("h2", {}, title));
    const element = html("section", { class: "panel" }, heading, html("p", { class: "small muted" }, meaning), chart.element);
    return { key, chart, element };
  });
  fill(
    byId("mechanisms"),
    panels.map(({ element }) => element),
  ).hidden = !panels.length;

  let shown;
  return ({ actor, round }) => {
    for (const { key, chart } of panels) {
      if (actor !== shown) chart.update(optionsOf(story, key, actor));
      chart.setCursor(round);
    }
    shown = actor;
  };
}
