// When each benchmark was on the leaderboard. Needs chart.css.

import { html } from "./dom.js";
import { percent } from "./format.js";

/** `{ name, first, last }` for each unbroken stay, in order of arrival. `listed` has the names of each round. */
export function stays(listed) {
  const found = [];
  listed.forEach((names, round) => {
    for (const name of names) {
      const open = found.find((stay) => stay.name === name && stay.last === round - 1);
      if (open) open.last = round;
      else found.push({ name, first: round, last: round });
    }
  });
  return found;
}

/** A row for each stay, on an axis of `rounds` rounds. `fillOf(name)` may give its bar a content. */
export function timeline(listed, rounds, fillOf) {
  function row({ name, first, last }) {
    const style = { "margin-left": percent(first / rounds, 2), width: percent((last + 1 - first) / rounds, 2) };
    const when = html("span", { class: "muted" }, first === last ? ` round ${first}` : ` rounds ${first}–${last}`);
    return html("li", {}, html("span", {}, name, when), html("div", {}, html("div", { style }, fillOf?.(name))));
  }
  return html("ul", { class: "timeline" }, stays(listed).map(row));
}
