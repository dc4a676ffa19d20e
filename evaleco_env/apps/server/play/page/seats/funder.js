// An investor's decision: how to share out its money until it next decides.

import { sharingSliders } from "../controls.js";
import { hint, notice } from "../parts.js";
import { swatch } from "../static/dom.js";
import { money, percent } from "../static/format.js";

const FIRST_LEVEL = 0.5;
const OTHER_USES = { evaluator: "The evaluator", unspent: "Hold back" };

export function funderSeat({ companies, history, now: { agent, ranges } }) {
  const backed = companies.filter(({ name }) => Object.hasOwn(ranges.providers, name));
  const barred = companies.filter((each) => !backed.includes(each)).map(({ name }) => name);
  const others = Object.keys(OTHER_USES).filter((key) => key in ranges);
  const last = history.at(-1).decisions[agent];
  const levels = [
    ...backed.map(({ name }) => last?.providers[name] ?? FIRST_LEVEL),
    ...others.map((key) => last?.[key] ?? 0),
  ];
  const parts = [
    ...backed.map(({ name, colour }) => ({ label: name, mark: swatch(colour) })),
    ...others.map((key) => ({ label: OTHER_USES[key] })),
  ];

  function draw({ now: { deciding, fields }, next_turn: next, dollars_per_unit }) {
    const budget = fields.budget * dollars_per_unit;
    const write = (share) => (deciding ? `${percent(share)} · ${money(share * budget)}` : percent(share));
    const later = `Your next decision is after round ${next}. The sliders count only then.`;
    const waiting = notice("", next == null ? "You have made your last decision." : later);
    return [
      deciding ? notice("good", `Decide now: you have ${money(budget)} a round to share out.`) : waiting,
      sharingSliders(levels, parts, write),
      barred.length > 0 && hint(`A venture investor cannot back open source: ${barred.join(", ")}.`),
    ];
  }

  const decision = () => ({
    providers: Object.fromEntries(backed.map(({ name }, place) => [name, levels[place]])),
    ...Object.fromEntries(others.map((key, place) => [key, levels[backed.length + place]])),
  });
  return { draw, decision };
}
