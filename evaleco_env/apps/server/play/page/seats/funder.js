// An investor's decision: how to share out its money until it next decides.

import { sharingSliders } from "../controls.js";
import { hint, notice } from "../parts.js";
import { swatch } from "../static/dom.js";
import { money, percent } from "../static/format.js";

const FIRST_LEVEL = 0.5;
const OTHER_USES = { evaluator: "The evaluator", unspent: "Hold back" };

export function funderSeat({ game: { companies, now: first, goal }, words: { help } }) {
  const backed = companies.filter(({ name }) => Object.hasOwn(first.ranges.providers, name));
  const barred = companies.filter((each) => !backed.includes(each)).map(({ name }) => name);
  const others = Object.keys(OTHER_USES).filter((key) => key in first.ranges);
  const standing = ({ decision }) => [
    ...backed.map(({ name }) => decision.providers[name]),
    ...others.map((key) => decision[key]),
  ];
  const parts = [
    ...backed.map(({ name, colour }) => ({ label: name, mark: swatch(colour) })),
    ...others.map((key) => ({ label: OTHER_USES[key], takesTheRest: key === "unspent" })),
  ];
  let [levels, kept] = [];

  /** At a turn the sliders start from where the money is, or from an even split if none is placed. */
  function draw({ now, next_turn: next, dollars_per_unit: dollars }) {
    const even = parts.map((_, place) => FIRST_LEVEL * (place < backed.length));
    if (now.deciding) levels ??= now.decision.unspent < 1 ? standing(now) : even;
    const budget = dollars && now.fields.budget * dollars;
    const write = (share) => (now.deciding && budget ? `${percent(share)} · ${money(share * budget)}` : percent(share));
    const later = next == null ? "You have made your last decision." : `You can move it after round ${next}.`;
    const purpose = help[goal.aim === "payoff" ? "private_funder" : "public_funder"];
    return [
      now.deciding
        ? notice("good", `Decide now: share out your money${budget ? `, ${money(budget)} a round` : ""}.`)
        : notice("", `This is where your money is. ${later}`),
      purpose && hint(purpose),
      sharingSliders(
        now.deciding ? levels : standing(now),
        parts.map((part) => ({ ...part, disabled: !now.deciding })),
        write,
      ),
      barred.length > 0 && hint(`A venture investor cannot back open source: ${barred.join(", ")}.`),
    ];
  }

  function turn() {
    const providers = Object.fromEntries(backed.map(({ name }, place) => [name, kept[place]]));
    const rest = Object.fromEntries(others.map((key, place) => [key, kept[backed.length + place]]));
    return { decisions: { [first.agent]: { providers, ...rest } } };
  }

  /** Several rounds in a row play what was shown as they began, also at turns on the way. */
  function keep({ now }) {
    kept = now.deciding ? [...levels] : standing(now);
    if (!now.deciding) levels = undefined;
  }

  return { draw, turn, keep };
}
