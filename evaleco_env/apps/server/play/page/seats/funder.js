// An investor's decision: how to share out its money until it next decides.

import { sharingSliders } from "../controls.js";
import { html, swatch } from "../static/dom.js";
import { money, percent } from "../static/format.js";

const UNIT = [0, 1];
const FIRST_LEVEL = 0.5;

export function funderSeat(game) {
  const { recipients } = game.now; // companies, perhaps the evaluator, and what is kept back
  const last = game.last_decision;
  const opening = ({ key, name }) => {
    if (last) return key === "providers" ? last.providers[name] : last[key];
    return key === "providers" ? FIRST_LEVEL : 0;
  };
  const levels = recipients.map(opening);

  function draw({ now, providers }) {
    const parts = recipients.map(({ key, name, provider }, index) => ({
      key: index,
      label: { providers: name, evaluator: "The evaluator", unspent: "Hold back" }[key],
      mark: key === "providers" && swatch(providers[provider].colour),
      range: UNIT,
    }));
    const write = (share) => (now.deciding ? `${percent(share)} · ${money(share * now.budget)}` : percent(share));
    const timing = now.deciding
      ? `Decide now: you have ${money(now.budget)} a round to share out.`
      : now.next_turn == null
        ? "You have made your last decision."
        : `Your next decision is after round ${now.next_turn}. The sliders count only then.`;
    return [
      html("p", { class: `notice ${now.deciding ? "good" : ""}` }, timing),
      sharingSliders(levels, parts, write).elements,
      now.barred.length > 0 &&
        html("p", { class: "small muted" }, `A venture investor cannot back open source: ${now.barred.join(", ")}.`),
    ];
  }

  function decision() {
    const pairs = recipients.map(({ key, name }, index) => ({ key, name, level: levels[index] }));
    const companies = pairs.filter(({ key }) => key === "providers").map(({ name, level }) => [name, level]);
    const others = pairs.filter(({ key }) => key !== "providers").map(({ key, level }) => [key, level]);
    return { providers: Object.fromEntries(companies), ...Object.fromEntries(others) };
  }

  return { draw, decision, hasChoice: ({ now }) => now.deciding };
}
