// Where things fall in a chart: its scales, its ticks and the room for its labels.

import { shortened } from "../format.js";

export const LABEL_HEIGHT = 14;
export const LABEL_INSET = 16;

const LABEL_SHARE = 0.33; // of the chart's width, at most
const MARGIN = { top: 8, bottom: 22 };
const FONT_SIZE = 12; // as in chart.css
const TICK_SPACING = { x: 56, y: 40 };

export const known = Number.isFinite;
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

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

/** The ends of the axis of values, and its ticks. Values that do not vary give it no scale, so it shows none. */
function valueAxis(layers, { min, max }, steps) {
  const values = [min, max, ...layers.flatMap((layer) => [layer.line, layer.low, layer.high].flat())].filter(known);
  if (!values.length) return { low: 0, high: 1, ticks: [] };
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  const varies = most - least > 1e-9;
  const padding = varies ? 0.04 * (most - least) : 1;
  const reaches = (limit, value) => known(limit) && Math.abs(limit - value) < padding / 4;
  const low = reaches(min, least) ? min : least - padding;
  const high = reaches(max, most) && max > low ? max : most + padding;
  return { low, high, ticks: varies ? multiples(roundStep(high - low, steps), low, high) : [most] };
}

const ruler = document.createElement("canvas").getContext("2d");
export const widthOf = (text) => ruler.measureText(text).width;
const widest = (texts) => Math.max(0, ...texts.map(widthOf));

function withoutMiddle(text, length) {
  const [characters, head] = [[...text], Math.ceil(length / 4)];
  if (characters.length <= length) return text;
  return [...characters.slice(0, head), "…", ...characters.slice(characters.length - (length - head - 1))].join("");
}

export function fitted({ name: text, keepsEnd }, room) {
  const cut = keepsEnd ? withoutMiddle : shortened;
  let length = Math.min([...text].length, Math.ceil(room));
  while (length > 1 && widthOf(cut(text, length)) > room) length -= 1;
  return cut(text, length);
}

/** Where rounds and values fall in a chart of some width. */
export class Plot {
  constructor(layers, options, width, fontFamily) {
    ruler.font = `${FONT_SIZE}px ${fontFamily}`;
    const labelled = layers.filter((layer) => !layer.faint);
    this.width = width;
    this.height = Math.max(options.height, labelled.length * LABEL_HEIGHT + MARGIN.top + MARGIN.bottom);
    this.top = MARGIN.top;
    this.bottom = this.height - MARGIN.bottom;
    this.lastRound = Math.max(0, (options.rounds ?? Math.max(0, ...layers.map((layer) => layer.values.length))) - 1);
    const { low, high, ticks } = valueAxis(layers, options, (this.bottom - this.top) / TICK_SPACING.y + 1);
    [this.low, this.high] = [low, high];
    const write = options.tickFormat ?? options.format;
    this.ticks = ticks
      .map((value) => ({ value, text: write(value) }))
      .filter((tick, index, all) => tick.text !== all[index - 1]?.text);
    this.labelRoom = Math.min(LABEL_SHARE * width, widest(labelled.map((layer) => layer.name)));
    this.left = widest(this.ticks.map((tick) => tick.text)) + 8;
    this.right = width - LABEL_INSET - this.labelRoom - 1;
    const stride = roundStep(this.lastRound || 1, (this.right - this.left) / TICK_SPACING.x + 1);
    this.roundTicks = multiples(Math.max(1, stride), 0, this.lastRound);
  }

  x = (round) => this.left + (this.right - this.left) * (this.lastRound ? round / this.lastRound : 0.5);
  y = (value) => this.bottom - ((this.bottom - this.top) * (value - this.low)) / (this.high - this.low);
  points = (rounds, values) => rounds.map((round) => `${this.x(round).toFixed(1)},${this.y(values[round]).toFixed(1)}`);
  roundAt = (x) => clamp(Math.round((this.lastRound * (x - this.left)) / (this.right - this.left)), 0, this.lastRound);
}
