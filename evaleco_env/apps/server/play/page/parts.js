// The small parts that the screens are made of.

import { fill, html, swatch } from "./static/dom.js";

const LONG_WAIT = 2; // seconds

const styled =
  (tag, name) =>
  (...children) =>
    html(tag, { class: name }, children);

export const stack = styled("div", "stack");
export const tight = styled("div", "stack tight");
export const row = styled("div", "row");
export const wide = styled("div", "wide");
export const muted = styled("p", "muted");
export const hint = styled("p", "small muted");
export const aside = styled("span", "small muted");
export const bold = styled("b");

export const box = (name, ...children) => html("div", { class: name }, children);
export const badge = (text, tone = "") => html("span", { class: `badge ${tone}` }, text);
export const notice = (tone, ...text) => html("p", { class: `notice ${tone}`, role: tone === "bad" && "alert" }, text);
export const fold = (title, children, attributes) => html("details", attributes, html("summary", {}, title), children);
export const named = ({ name, colour }, mark) =>
  html("span", { class: "named" }, swatch(colour), html("span", {}, name), mark);

export const panel = (title, children, name = "") =>
  html("section", { "aria-label": title, class: `panel stack ${name}` }, html("h2", {}, title), children);

/** `rows` are lists of cells, of which the first is the row's heading. `isYours(place)` marks a row. */
export function table(headings, rows, isYours) {
  const heading = (text, column) => html("th", { class: column > 0 && "number", scope: "col" }, text);
  const figure = (content) => html("td", { class: "number" }, content);
  const line = ([first, ...rest], place) =>
    html("tr", { class: isYours?.(place) && "yours" }, html("th", { scope: "row" }, first), rest.map(figure));
  const head = html("thead", {}, html("tr", {}, headings.map(heading)));
  return html("table", {}, head, html("tbody", {}, rows.map(line)));
}

/** A line that says how something went, and that a screen reader announces. */
export function statusLine() {
  const element = html("div", { class: "status", "aria-live": "polite" });
  const say = (tone, ...content) => fill(element, notice(tone, content));

  /** Says what is being waited for, with the seconds so far, until `work` ends. `why` is for a long wait. */
  async function during(text, work, why) {
    const [began, clock, reason] = [performance.now(), html("span", { "aria-hidden": "true" }), html("span")];
    const timer = setInterval(() => {
      const seconds = Math.round((performance.now() - began) / 1000);
      fill(clock, ` (${seconds} s)`);
      if (why && seconds >= LONG_WAIT && !reason.textContent) fill(reason, ` ${why}`);
    }, 1000);
    say("", text, reason, clock);
    try {
      return await work;
    } finally {
      clearInterval(timer);
      if (clock.isConnected) fill(element);
    }
  }

  return { element, say, during, clear: () => fill(element), fail: (error) => say("bad", error.message) };
}
