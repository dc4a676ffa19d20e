// A chart for each measure that the run's game and mechanisms declare.

import { areaChart, lineChart } from "../static/chart.js";
import { byId, fill, html } from "../static/dom.js";
import { chartFrame, optionsOf } from "./charts.js";
import { heatMap } from "./heat.js";

export function mechanisms(story, change) {
  const panels = story.study_measures.map((key) => {
    const { title, meaning } = story.measures[key] ?? story.facts[key];
    const draw = { [story.featured.tastes]: areaChart, [story.featured.flaws]: (options) => heatMap(story, options) }[key] ?? lineChart;
    const chart = draw(chartFrame(change));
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
      if (actor !== shown) chart.update({ ...optionsOf(story, key, actor), ...(key === story.featured.tastes && { max: 1 }) });
      chart.setCursor(round);
    }
    shown = actor;
  };
}
