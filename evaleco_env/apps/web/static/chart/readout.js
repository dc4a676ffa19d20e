// The box that gives every series' value in one round, and the line that points to that round.

import { fill, html, svg, swatch } from "../dom.js";
import { known } from "./plot.js";

const OFFSET = 12; // pixels from the line

function row({ name, colour, values, stacked, low, high }, round, format) {
  return html(
    "div",
    {},
    swatch(colour),
    html("span", {}, name),
    html("b", {}, format(values[round])),
    !stacked && known(low?.[round]) && html("i", {}, `${format(low[round])} to ${format(high[round])}`),
  );
}

export class Readout {
  line = svg("line", { class: "chart-hover", visibility: "hidden" });
  box = html("div", { class: "chart-readout", role: "status", hidden: true });
  round = null;

  hide() {
    this.round = null;
    this.#setVisible(false);
  }

  show(round, plot, layers, format) {
    const shown = layers.filter((layer) => !layer.faint && known(layer.values[round]));
    this.round = round;
    this.#setVisible(shown.length > 0);
    if (!shown.length) return;

    shown.sort((a, b) => b.values[round] - a.values[round]);
    fill(
      this.box,
      html("strong", {}, `Round ${round}`),
      shown.map((layer) => row(layer, round, format)),
    );
    const x = plot.x(round);
    const ends = { x1: x, x2: x, y1: plot.top, y2: plot.bottom };
    for (const [name, value] of Object.entries(ends)) this.line.setAttribute(name, value);
    const width = this.box.offsetWidth;
    const left = x + OFFSET + width <= plot.width ? x + OFFSET : x - OFFSET - width;
    this.box.style.left = `${Math.max(0, left)}px`;
  }

  #setVisible(isVisible) {
    this.box.hidden = !isVisible;
    this.line.setAttribute("visibility", isVisible ? "visible" : "hidden");
  }
}
