// Small pieces of a page that several pages use.

import { fill, html, swatch } from "../static/dom.js";
import { percent, words } from "../static/format.js";

const LEAST_LABELLED_SHARE = 0.08;
const LEAST_NUMBERED_SHARE = 0.2;
const SHARE_PER_CHARACTER = 0.026; // in the narrowest bar
const MOST_BADGES = 3;
const DARK_LIGHTNESS = 108; // of 255: below it, white lettering reads better than black

export const groupName = (group) => (group === "study" ? "Case study" : words(group));

/** "Orion Labs" is "OL", and so is "OrionLabs". */
function initials(name) {
  const capitals = name.match(/(?<=^|\s)\S|(?<=\p{Ll})\p{Lu}/gu) ?? [];
  return capitals.slice(0, 2).join("").toUpperCase();
}

/** The longest form of a name that fits its part of a bar beside the figure. */
function nameWithin(share, name) {
  const fits = (form) => share >= SHARE_PER_CHARACTER * `${form} 00%`.length;
  return [name, name.split(" ")[0]].find(fits) ?? initials(name);
}

function inkOn(colour) {
  const [red, green, blue] = colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue < DARK_LIGHTNESS ? "#fff" : "#000";
}

/** Market shares side by side, in roster order. Nothing in a world without consumers. */
export function shareBar(providers, shares) {
  if (!shares.every(Number.isFinite)) return null;
  const told = providers.map(({ name }, p) => `${name} ${percent(shares[p])}`);
  const part = ({ name, colour }, p) =>
    html(
      "span",
      { title: told[p], style: { flex: `${shares[p]} 0 0`, background: colour, color: inkOn(colour) } },
      shares[p] >= LEAST_LABELLED_SHARE && nameWithin(shares[p], name),
      shares[p] >= LEAST_NUMBERED_SHARE && ` ${percent(shares[p])}`,
    );
  return html("div", { class: "shares", role: "img", "aria-label": `Market shares: ${told.join(", ")}` }, providers.map(part));
}

/** An item for each provider of these set-ups, once. */
export function legendItems(setups) {
  const providers = new Map(setups.flatMap((setup) => setup.providers).map((each) => [each.name + each.colour, each]));
  return [...providers.values()].map(({ name, colour }) => html("li", {}, swatch(colour), name));
}

/** A long name such as `a+b` or `a.b=1`, which wraps between its parts. */
export const inParts = (name) => name.split(/(?<=\+|\.(?=\D))/).map((part) => [part, html("wbr")]);

/** A badge for each of the first few ways in which a world differs. The rest unfold. */
export function differenceBadges(told) {
  const badges = told.map((text) => html("span", { class: "badge" }, inParts(text)));
  if (told.length <= MOST_BADGES + 1) return badges;
  const rest = html("div", { class: "chips" }, badges.slice(MOST_BADGES));
  return [badges.slice(0, MOST_BADGES), html("details", { class: "rest" }, html("summary", {}, `${told.length - MOST_BADGES} more`), rest)];
}

export const field = (label, control) => html("label", { class: "field" }, html("span", {}, label), control);

/** `options` are [value, text] pairs. */
export function select(id, options, chosen, onChoose) {
  const option = ([value, text]) => html("option", { value, selected: value === chosen }, text);
  return html("select", { id, onchange: (event) => onChoose(event.target.value) }, options.map(option));
}

/** Like `fill`, but the keyboard's focus goes back to the element of the same id, or else to `otherwise`. */
export function refill(element, children, otherwise = "") {
  const focused = element.contains(document.activeElement) ? document.activeElement.id : null;
  fill(element, children);
  if (focused !== null) (document.getElementById(focused) ?? document.getElementById(otherwise))?.focus();
}
