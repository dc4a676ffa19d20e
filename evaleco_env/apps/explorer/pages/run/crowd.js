// The users, as dots that gather round their providers and fly between them.

import { fill, html } from "../static/dom.js";

export const HUB_RADIUS = 33; // pixels that the dots leave free

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const DOT_SIZE = 1.15; // of the pitch

/** How far a crowd reaches. Each dot adds the same area, which `pitch` sets. */
export const reachOf = (dots, pitch) => Math.sqrt(HUB_RADIUS ** 2 + dots * pitch ** 2);

export class Crowd {
  #element;
  #colours;
  #dots; // [provider][place], from the middle outwards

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

  /** Lay each provider's dots round its centre, like the seeds of a sunflower. */
  place(centres, pitch) {
    this.#element.style.setProperty("--dot", `${2 * Math.round((DOT_SIZE * pitch) / 2)}px`);
    this.#dots.forEach((dots, p) =>
      dots.forEach((dot, place) => {
        const [radius, angle] = [reachOf(place + 0.5, pitch), place * GOLDEN_ANGLE];
        const [x, y] = [centres[p].x + radius * Math.sin(angle), centres[p].y - radius * Math.cos(angle)];
        dot.style.transform = `translate(${x.toFixed(1)}px, ${y.toFixed(1)}px)`;
        dot.style.color = this.#colours[p];
      }),
    );
    // Only now, so that they do not fly in from a corner.
    if (!this.#element.hasChildNodes()) fill(this.#element, this.#dots);
  }
}
