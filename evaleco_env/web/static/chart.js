// Charts over rounds: lines, bands and stacked areas, as wide as the place they are put in. Needs chart.css.
//
//   const chart = lineChart({ label: "Market share by round", series, format: percent, onSeek: show });
//   panel.append(chart.element);
//   chart.setCursor(12);
//   chart.update({ series: others });

import { fill, html, svg, swatch } from "./dom.js";
import { decimal, shortened } from "./format.js";

/**
 * @typedef {object} Series
 * @property {string} name          Written at the end of the line, and in the read-out.
 * @property {string} colour
 * @property {?number[]} values     One per round, from round 0. A null leaves a gap.
 * @property {?number[]} [low]      With `high`, a band around the line.
 * @property {?number[]} [high]
 * @property {boolean|string} [dashed]  True, or an SVG dash pattern.
 * @property {boolean} [faint]      Context: thin, with no label and no read-out.
 * @property {boolean} [dimmed]     Pale, because another series is selected.
 *
 * @typedef {object} Options
 * @property {string} label         What the chart shows, for screen readers.
 * @property {Series[]} series
 * @property {function(number): string} [format]      Writes a value in the read-out.
 * @property {function(number): string} [tickFormat]  Writes a value on the axis; by default `format`.
 * @property {number} [min]         A value that the axis must reach down to.
 * @property {number} [max]         A value that the axis must reach up to.
 * @property {number} [rounds]      How many rounds the axis spans; by default those of the longest series.
 * @property {number} [height]      In pixels.
 * @property {?number} [cursor]     The round that is marked.
 * @property {boolean} [veil]       Whether what follows the cursor is faded.
 * @property {function(number): void} [onSeek]  Called with a round that is clicked, dragged to or reached by key.
 */

const DEFAULTS = { series: [], format: (value) => decimal(value), height: 220, cursor: null };
const MARGIN = { top: 8, bottom: 22 };
const FONT_SIZE = 12; // as in chart.css
const LABEL_HEIGHT = 14;
const LABEL_INSET = 16;
const LABEL_SHARE = 0.33; // of the chart's width, at most
const TICK_SPACING = { x: 56, y: 40 };
const SEEK_KEYS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

const known = Number.isFinite;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** Lines, each with a band if it has `low` and `high`. @param {Options} options */
export const lineChart = (options) => new Chart(options, linesOf);

/** Areas stacked in the order given, the first lowest. @param {Options} options */
export const areaChart = (options) => new Chart({ min: 0, ...options }, areasOf);

// A layer is a series as it is drawn: a `line`, an area from `low` to `high`, and the `anchor` of its label.

function linesOf(series) {
  return series.map((one) => ({ ...one, line: one.values, anchor: one.values.findLast(known) }));
}

function areasOf(series) {
  const below = [];
  return series.map((one) => {
    const low = one.values.map((_, round) => below[round] ?? 0);
    const high = one.values.map((value, round) => (below[round] = low[round] + (value ?? 0)));
    return { ...one, low, high, stacked: true, anchor: (low.at(-1) + high.at(-1)) / 2 };
  });
}

/** The least of 1, 2 and 5 times a power of ten that cuts `span` into at most `steps`. */
function roundStep(span, steps) {
  const least = span / Math.max(1, steps);
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least * 0.999);
}

function multiples(step, from, to) {
  const first = Math.ceil(from / step - 1e-6);
  return Array.from({ length: Math.floor(to / step + 1e-6) - first + 1 }, (_, index) => (first + index) * step);
}

function extentOf(layers, { min, max }) {
  const values = [min, max, ...layers.flatMap((layer) => [layer.line, layer.low, layer.high].flat())].filter(known);
  if (!values.length) return [0, 1];
  const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  const padding = high - low > 1e-9 ? 0.04 * (high - low) : Math.abs(high) / 10 || 0.5;
  const reaches = (limit, value) => known(limit) && Math.abs(limit - value) < padding / 4;
  const bottom = reaches(min, low) ? min : low - padding;
  return [bottom, reaches(max, high) && max > bottom ? max : high + padding];
}

/** The unbroken runs of rounds in which every list has a value. */
function stretches(...lists) {
  const found = [];
  lists[0].forEach((_, round) => {
    if (!lists.every((list) => known(list[round]))) return;
    if (found.at(-1)?.at(-1) === round - 1) found.at(-1).push(round);
    else found.push([round]);
  });
  return found;
}

/** Move sorted heights as little as keeps them a label apart, and between `top` and `bottom`. */
function spreadOut(heights, top, bottom) {
  const groups = [];
  for (const height of heights) {
    groups.push({ size: 1, start: height });
    for (;;) {
      const [before, last] = [groups.at(-2), groups.at(-1)];
      last.at = clamp(last.start, top, bottom - (last.size - 1) * LABEL_HEIGHT);
      if (!before || before.at + before.size * LABEL_HEIGHT <= last.at) break;
      const size = before.size + last.size;
      const start = (before.start * before.size + (last.start - before.size * LABEL_HEIGHT) * last.size) / size;
      groups.splice(-2, 2, { size, start });
    }
  }
  return groups.flatMap(({ size, at }) => Array.from({ length: size }, (_, index) => at + index * LABEL_HEIGHT));
}

const ruler = document.createElement("canvas").getContext("2d");
const widthOf = (text) => ruler.measureText(text).width;
const widest = (texts) => Math.max(0, ...texts.map(widthOf));

function fitted(text, room) {
  let length = Math.min([...text].length, Math.ceil(room));
  while (length > 1 && widthOf(shortened(text, length)) > room) length -= 1;
  return shortened(text, length);
}

/** Where rounds and values fall in a chart of some width. */
class Plot {
  constructor(layers, options, width) {
    const labelled = layers.filter((layer) => !layer.faint);
    this.height = Math.max(options.height, labelled.length * LABEL_HEIGHT + MARGIN.top + MARGIN.bottom);
    this.top = MARGIN.top;
    this.bottom = this.height - MARGIN.bottom;
    this.lastRound = Math.max(0, (options.rounds ?? Math.max(0, ...layers.map((layer) => layer.values.length))) - 1);
    [this.low, this.high] = extentOf(layers, options);
    const step = roundStep(this.high - this.low, (this.bottom - this.top) / TICK_SPACING.y + 1);
    const write = options.tickFormat ?? options.format;
    this.ticks = multiples(step, this.low, this.high)
      .map((value) => ({ value, text: write(value) }))
      .filter((tick, index, all) => tick.text !== all[index - 1]?.text);
    this.labelRoom = Math.min(LABEL_SHARE * width, widest(labelled.map((layer) => layer.name)));
    this.left = widest(this.ticks.map((tick) => tick.text)) + 8;
    this.right = width - LABEL_INSET - this.labelRoom - 1;
  }

  x = (round) => this.left + (this.right - this.left) * (this.lastRound ? round / this.lastRound : 0.5);
  y = (value) => this.bottom - ((this.bottom - this.top) * (value - this.low)) / (this.high - this.low);
  points = (rounds, values) => rounds.map((round) => `${this.x(round).toFixed(1)},${this.y(values[round]).toFixed(1)}`);
  roundAt = (x) => clamp(Math.round((this.lastRound * (x - this.left)) / (this.right - this.left)), 0, this.lastRound);
}

function axes(plot) {
  const step = Math.max(1, roundStep(plot.lastRound || 1, (plot.right - plot.left) / TICK_SPACING.x + 1));
  return svg(
    "g",
    { class: "chart-axes" },
    plot.ticks.map(({ value, text }) => [
      svg("line", {
        class: value === 0 && "zero",
        x1: plot.left,
        x2: plot.right,
        y1: plot.y(value),
        y2: plot.y(value),
      }),
      svg("text", { x: plot.left - 6, y: plot.y(value) + 4, "text-anchor": "end" }, text),
    ]),
    multiples(step, 0, plot.lastRound).map((round) =>
      svg("text", { x: plot.x(round), y: plot.height - 5, "text-anchor": "middle" }, String(round)),
    ),
    plot.labelRoom >= widthOf("round") && svg("text", { x: plot.right + LABEL_INSET, y: plot.height - 5 }, "round"),
  );
}

const classesOf = (kind, layer) => [kind, layer.faint && "faint", layer.dimmed && "dimmed"].filter(Boolean).join(" ");
const dashesOf = ({ dashed }) => (dashed === true ? "5 4" : dashed);

function area(plot, layer) {
  const outline = (rounds) => {
    if (rounds.length > 1) return [plot.points(rounds, layer.high), plot.points(rounds, layer.low).reverse()].flat();
    const [x, high, low] = [plot.x(rounds[0]), plot.y(layer.high[rounds[0]]), plot.y(layer.low[rounds[0]])];
    return [`${x - 4},${high}`, `${x + 4},${high}`, `${x + 4},${low}`, `${x - 4},${low}`];
  };
  return svg("path", {
    class: classesOf(layer.stacked ? "chart-area" : "chart-band", layer),
    d: stretches(layer.low, layer.high)
      .map((rounds) => `M${outline(rounds).join("L")}Z`)
      .join(""),
    fill: layer.colour,
  });
}

function line(plot, layer) {
  // "h0" and a round cap make a lone value a dot.
  return svg("path", {
    class: classesOf("chart-line", layer),
    d: stretches(layer.line)
      .map((rounds) => `M${plot.points(rounds, layer.line).join("L")}h0`)
      .join(""),
    stroke: layer.colour,
    "stroke-dasharray": dashesOf(layer),
  });
}

function labels(plot, layers) {
  const labelled = layers.filter((layer) => !layer.faint && known(layer.anchor)).sort((a, b) => b.anchor - a.anchor);
  const heights = spreadOut(
    labelled.map((layer) => plot.y(layer.anchor)),
    plot.top,
    plot.bottom - 4,
  );
  return labelled.map((layer, index) => {
    const y = heights[index];
    const from = layer.values.length > plot.lastRound ? plot.y(layer.anchor) : y;
    return svg(
      "g",
      { class: classesOf("chart-label", layer) },
      svg("path", { d: `M${plot.right + 2},${from}L${plot.right + 8},${y}h4`, stroke: layer.colour }),
      svg("text", { x: plot.right + LABEL_INSET, y: y + 4 }, fitted(layer.name, plot.labelRoom)),
    );
  });
}

class Chart {
  #options;
  #layersOf;
  #layers = [];
  #plot = null;
  #width = 0;
  #canvas = svg("svg", { role: "img" });
  #cursor = svg("g", { class: "chart-cursor" });
  #hover = svg("line", { class: "chart-hover", visibility: "hidden" });
  #readout = html("div", { class: "chart-readout", role: "status", hidden: true });
  #readRound = null;

  constructor(options, layersOf) {
    this.#layersOf = layersOf;
    this.element = html(
      "div",
      {
        class: "chart",
        tabindex: 0,
        role: "group",
        onpointerdown: (event) => this.#point(event),
        onpointermove: (event) => this.#point(event),
        onpointerleave: () => this.#read(null),
        onblur: () => this.#read(null),
        onkeydown: (event) => this.#press(event),
      },
      this.#canvas,
      this.#readout,
    );
    this.#options = DEFAULTS;
    this.update(options);
    // Drawing may change the height, which an observer must not do within its own call.
    new ResizeObserver(() => requestAnimationFrame(() => this.#fit())).observe(this.element);
    queueMicrotask(() => this.#fit());
  }

  /** Change some of the options, and draw again. */
  update(changes) {
    const options = (this.#options = { ...this.#options, ...changes });
    this.#layers = this.#layersOf(options.series);
    this.element.setAttribute("aria-label", `${options.label}. The arrow keys read it round by round.`);
    this.element.classList.toggle("seekable", Boolean(options.onSeek));
    this.#canvas.setAttribute("aria-label", options.label);
    this.#canvas.setAttribute("height", options.height);
    this.#draw();
  }

  /** Mark a round, or with null none. */
  setCursor(round) {
    this.#options.cursor = round;
    this.#drawCursor();
  }

  #fit() {
    if (this.element.clientWidth === this.#width) return;
    this.#width = this.element.clientWidth;
    this.#draw();
  }

  #draw() {
    if (!this.#width) return;
    const layers = this.#layers;
    ruler.font = `${FONT_SIZE}px ${getComputedStyle(this.element).fontFamily}`;
    const plot = (this.#plot = new Plot(layers, this.#options, this.#width));
    this.#canvas.setAttribute("height", plot.height);
    fill(
      this.#canvas,
      axes(plot),
      layers.filter((layer) => layer.low && layer.high).map((layer) => area(plot, layer)),
      layers.filter((layer) => layer.line).map((layer) => line(plot, layer)),
      labels(plot, layers),
      this.#cursor,
      this.#hover,
    );
    this.#drawCursor();
    this.#read(null);
  }

  #drawCursor() {
    const plot = this.#plot;
    const { cursor, veil } = this.#options;
    if (!plot || cursor == null) return void fill(this.#cursor);
    const x = plot.x(clamp(cursor, 0, plot.lastRound));
    const marked = this.#layers.filter((layer) => !layer.faint && !layer.dimmed && known(layer.line?.[cursor]));
    fill(
      this.#cursor,
      veil && svg("rect", { x, y: plot.top - 1, width: plot.right - x + 1, height: plot.bottom - plot.top + 1 }),
      svg("line", { x1: x, x2: x, y1: plot.top - 4, y2: plot.bottom + 4 }),
      marked.map((layer) => svg("circle", { cx: x, cy: plot.y(layer.line[cursor]), r: 3.5, fill: layer.colour })),
    );
  }

  #point(event) {
    if (!this.#plot) return;
    const x = event.clientX - this.element.getBoundingClientRect().left;
    const round = this.#plot.roundAt(x);
    if (event.buttons === 1 && round !== this.#options.cursor) this.#options.onSeek?.(round);
    this.#read(round);
  }

  #press(event) {
    if (event.key === "Escape") this.#read(null);
    if (!this.#plot || !(event.key in SEEK_KEYS) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const { cursor, onSeek } = this.#options;
    const from = (onSeek ? cursor : this.#readRound) ?? cursor ?? 0;
    const round = clamp(from + SEEK_KEYS[event.key], 0, this.#plot.lastRound);
    onSeek?.(round);
    this.#read(round);
  }

  /** Show every series' value in a round, or with null nothing. */
  #read(round) {
    const shown = this.#layers.filter((layer) => round != null && !layer.faint && known(layer.values[round]));
    this.#readRound = round;
    this.#readout.hidden = !shown.length;
    this.#hover.setAttribute("visibility", shown.length ? "visible" : "hidden");
    if (!shown.length) return;

    const { format } = this.#options;
    const range = ({ stacked, low, high }) =>
      !stacked && known(low?.[round]) && html("i", {}, `${format(low[round])} to ${format(high[round])}`);
    const row = (layer) =>
      html(
        "div",
        {},
        swatch(layer.colour),
        html("span", {}, layer.name),
        html("b", {}, format(layer.values[round])),
        range(layer),
      );
    shown.sort((a, b) => b.values[round] - a.values[round]);
    fill(this.#readout, html("strong", {}, `Round ${round}`), shown.map(row));

    const x = this.#plot.x(round);
    const ends = { x1: x, x2: x, y1: this.#plot.top, y2: this.#plot.bottom };
    for (const [name, value] of Object.entries(ends)) this.#hover.setAttribute(name, value);
    const width = this.#readout.offsetWidth;
    const left = x + 12 + width <= this.#width ? x + 12 : x - 12 - width;
    this.#readout.style.left = `${Math.max(0, left)}px`;
  }
}
