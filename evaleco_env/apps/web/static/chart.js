// Charts over rounds: lines, bands and stacked areas, as wide as the place they are put in. Needs chart.css.
//
//   const chart = lineChart({ label: "Market share by round", series, format: percent, onSeek: show });
//   panel.append(chart.element);
//   chart.setCursor(12);
//   chart.update({ series: others });

import { cursorMarks, marks } from "./chart/marks.js";
import { Plot, clamp, known } from "./chart/plot.js";
import { Readout } from "./chart/readout.js";
import { fill, html, svg } from "./dom.js";
import { decimal } from "./format.js";

/**
 * @typedef {object} Series
 * @property {string} name          Written at the end of the line, and in the read-out.
 * @property {boolean} [keepsEnd]  Whether a name that is too long is cut in the middle, as its end tells most.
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
const LEAST_DRAG = 8; // pixels
const SEEK_KEYS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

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

class Chart {
  #options;
  #layersOf;
  #layers = [];
  #plot = null;
  #width = 0;
  #touch = null; // where the latest began
  #canvas = svg("svg", { role: "img" });
  #cursor = svg("g", { class: "chart-cursor" });
  #readout = new Readout();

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
        onpointerup: (event) => this.#point(event),
        onpointerleave: (event) => event.pointerType !== "touch" && this.#readout.hide(), // a finger always leaves
        onblur: () => this.#readout.hide(),
        onkeydown: (event) => this.#press(event),
      },
      this.#canvas,
      this.#readout.box,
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
    this.#plot = new Plot(this.#layers, this.#options, this.#width, getComputedStyle(this.element).fontFamily);
    this.#canvas.setAttribute("height", this.#plot.height);
    fill(this.#canvas, marks(this.#plot, this.#layers), this.#cursor, this.#readout.line);
    this.#drawCursor();
    this.#readout.hide();
  }

  #drawCursor() {
    const isMarked = this.#plot && this.#options.cursor != null;
    fill(this.#cursor, isMarked && cursorMarks(this.#plot, this.#layers, this.#options));
  }

  /** A finger may be about to scroll, which cancels it. So it counts once it has moved sideways, or been lifted. */
  #isMeant({ type, pointerType, clientX: x, clientY: y }) {
    if (pointerType !== "touch") return type !== "pointerup";
    if (type === "pointerdown") this.#touch = { x, y, isDrag: false };
    if (!this.#touch) return false;
    this.#touch.isDrag ||= Math.abs(x - this.#touch.x) > Math.max(LEAST_DRAG, Math.abs(y - this.#touch.y));
    return this.#touch.isDrag || type === "pointerup";
  }

  #point(event) {
    if (!this.#plot || !this.#isMeant(event)) return;
    const x = event.clientX - this.element.getBoundingClientRect().left;
    const round = this.#plot.roundAt(x);
    const isPressed = event.buttons === 1 || event.pointerType === "touch";
    if (isPressed && round !== this.#options.cursor) this.#options.onSeek?.(round);
    this.#read(round);
  }

  #press(event) {
    if (event.key === "Escape") this.#readout.hide();
    if (!this.#plot || !(event.key in SEEK_KEYS) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const { cursor, onSeek } = this.#options;
    const from = (onSeek ? cursor : this.#readout.round) ?? cursor ?? 0;
    const round = clamp(from + SEEK_KEYS[event.key], 0, this.#plot.lastRound);
    onSeek?.(round);
    this.#read(round);
  }

  #read(round) {
    this.#readout.show(round, this.#plot, this.#layers, this.#options.format);
  }
}
