// The mark on results that rest on values which the case studies' designs leave open.

import { html } from "../static/dom.js";
import { count } from "../static/format.js";

/** A set-up's, as "setting = value". */
export const assumptionsOf = (setup) => Object.entries(setup.assumptions ?? {}).map((pair) => pair.join(" = "));

export function assumptionsBadge(setup) {
  const values = assumptionsOf(setup);
  return values.length > 0 && html("span", { class: "badge warn", title: values.join("\n") }, `Rests on ${count(values.length, "assumption")}`);
}

/** Nothing if none of the set-ups has any. `nameOf` tells them apart, where a value is not everyone's. */
export function assumptionsNotice(setups, nameOf = () => "") {
  const lists = setups.map(assumptionsOf);
  const item = (value) => {
    const holders = setups.filter((_, place) => lists[place].includes(value));
    return html("li", {}, html("code", {}, value), holders.length < setups.length && ` (${holders.map(nameOf).join(", ")})`);
  };
  const values = [...new Set(lists.flat())];
  return (
    values.length > 0 &&
    html(
      "details",
      { class: "notice warn small assumptions", open: matchMedia("(min-width: 861px)").matches },
      html("summary", {}, html("b", {}, `These results rest on ${count(values.length, "assumption")} of ours.`)),
      html("p", {}, "The study's design leaves these values open."),
      html("ul", {}, values.map(item)),
    )
  );
}
