// A row of cells for each provider, one for each round, with its incidents. Lines that leap from 0 to 1 would tangle.

import { fill, html } from "../static/dom.js";
import { percent } from "../static/format.js";

/** It stands in for a chart, with the same `element`, `update` and `setCursor`. Values are from 0 to 1. */
export function heatMap(story, { onSeek }) {
  const element = html("div", { class: "heat", role: "group" });
  let rows = [];

  function row({ name, values, dimmed }, p) {
    const cell = (value, round) => {
      const isStruck = story.rounds[round].events.some(({ kind, about }) => kind === "incident" && about === story.providers[p].id);
      const title = `${name}, round ${round}: ${percent(value)}${isStruck ? ", and an incident" : ""}`;
      return html("i", { class: isStruck && "struck", title, style: { "--level": value ?? 0 }, onclick: () => onSeek(round) });
    };
    const figure = html("b");
    return { values, figure, parts: [html("span", { class: dimmed && "muted" }, name), html("div", {}, values.map(cell)), figure] };
  }

  return {
    element,
    update({ label, series }) {
      rows = series.map(row);
      element.ariaLabel = label;
      fill(element, rows.map(({ parts }) => parts), html("p", { class: "muted" }, "Darker is more. A dot is an incident."));
    },
    setCursor(round) {
      element.style.setProperty("--now", (round + 0.5) / story.rounds.length);
      for (const { values, figure } of rows) fill(figure, percent(values[round]));
    },
  };
}
