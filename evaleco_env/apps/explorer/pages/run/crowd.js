// The users, as dots that gather round their providers and fly between them.

import { fill, html } from "../static/dom.js";

export const HUB_RADIUS = 33; // pixels that the dots leave free

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const DOT_SIZE = 1.15; // of the pitch
const OUTSIDER = { colour: "#c9c6bc", pitch: 8, scale: 0.7 }; // one who uses no provider

/** How far a crowd reaches. Each dot adds the same area, which `pitch` sets. */
export const reachOf = (dots, pitch) => Math.sqrt(HUB_RADIUS ** 2 + dots * pitch ** 2);

const perRow = (width) => Math.max(1, Math.floor(width / OUTSIDER.pitch));

/** The height that so many outsiders need. They stand in columns, so their line is as long as they are many. */
export const depthOf = (dots, width) => OUTSIDER.pitch * Math.ceil(dots / perRow(width));

export class Crowd {
  #element;
  #colours;
  #dots; // [provider][place], from the middle outwards; then any outsiders

  constructor(element, colours, counts) {
    this.#element = element;
    this.#colours = colours;
    this.#dots = counts.map((count) => Array.from({ length: count }, () => html("i")));
  }

  /** Move as few dots as give each provider its count. */
  regroup(counts) {
    const leaving = this.#dots.flatMap((dots, p) => dots.splice(counts[p]));
    leaving.forEach((dot, order) => dot.style.setProperty("--order", order / leaving.length));
    this.#dots.forEach((dots, p) => dots.push(...leaving.splice(0, counts[p] - dots.length)));
  }

  /** Lay each provider's dots round its centre, like the seeds of a sunflower, and any others in the box `outside`. */
  place(centres, pitch, outside) {
    const round = ({ x, y }, place) => {
      const [radius, angle] = [reachOf(place + 0.5, pitch), place * GOLDEN_ANGLE];
      return [x + radius * Math.sin(angle), y - radius * Math.cos(angle), 1];
    };
    const inLine = (place) => {
      const rows = Math.round(outside.height / OUTSIDER.pitch);
      const [across, down] = [Math.floor(place / rows), place % rows].map((steps) => OUTSIDER.pitch * (steps + 0.5));
      return [outside.x + outside.width / 2 - across, outside.y - outside.height / 2 + down, OUTSIDER.scale];
    };
    this.#element.style.setProperty("--dot", `${2 * Math.round((DOT_SIZE * pitch) / 2)}px`);
    this.#dots.forEach((dots, p) =>
      dots.forEach((dot, place) => {
        const [x, y, scale] = centres[p] ? round(centres[p], place) : inLine(place);
        dot.style.transform = `translate(${x.toFixed(1)}px, ${y.toFixed(1)}px) scale(${scale})`;
        dot.style.color = this.#colours[p] ?? OUTSIDER.colour;
      }),
    );
    // Only now, so that they do not fly in from a corner.
    if (!this.#element.hasChildNodes()) fill(this.#element, this.#dots);
  }
}
