// Sponsors, exposures, safety promises and disclosures, as far as the seat knows of them.

import { panel, table } from "./controls.js";
import { fill, html, swatch } from "./static/dom.js";
import { percent } from "./static/format.js";

const written = (cell) => (typeof cell === "number" ? percent(cell, 1) : cell);

function byCompany({ providers, seat }, columns) {
  const rows = providers.map(({ name, colour }, p) => ({
    class: p === seat.index && "yours",
    cells: [html("span", { class: "named" }, swatch(colour), name), ...columns.map(({ cells }) => written(cells[p]))],
  }));
  return table(["Company", ...columns.map(({ title }) => title)], rows);
}

export function studiesPanel() {
  const content = html("div", { class: "stack tight studies" });
  const element = panel("On the record", { hidden: true }, content);

  function update(game) {
    const { notes = [], columns = [] } = game.now.studies ?? {};
    element.hidden = !notes.length;
    fill(
      content,
      notes.map((note) => html("p", { class: "small" }, note)),
      columns.length > 0 && byCompany(game, columns),
    );
  }

  return { element, update };
}
