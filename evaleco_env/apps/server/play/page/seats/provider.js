// A company's decision: how to split its budget, and what its research aims at.

import { sharingSliders, slider } from "../controls.js";
import { fold, hint, notice, tight } from "../parts.js";
import { fill } from "../static/dom.js";
import { decimal, percent } from "../static/format.js";
import { points, ranked, SECRECY } from "../words.js";

const AREAS = [
  { key: "rd", label: "Research", help: "Makes your AI more able" },
  { key: "safety", label: "Safety", help: "Makes incidents rarer" },
  { key: "product", label: "Product", help: "Keeps users, and hears them" },
];
const LEVELS = {
  declaration: { label: "Safety promise", help: "The safety budget that you announce", write: percent },
  orientation: {
    label: "Aim of research",
    help: "Left follows your users, right chases scores",
    write: (level) => `${percent(level)} scores`,
  },
};
const WANTS_SHOWN = 3;

const within = (value, [low, high]) => Math.min(high, Math.max(low, value));

function wantsOf(signal) {
  if (Math.max(...signal) === Math.min(...signal)) return "You have not yet heard what your users want.";
  const skills = ranked(signal).map(({ skill }) => skill);
  return `Your users seem to want ${skills.slice(0, WANTS_SHOWN).join(", then ")}.`;
}

function standingOn(b, { benchmark_active: active, benchmark_type: types, score: [own, ...rivals] }) {
  if (!active[b]) return "Not scored now, but it still takes attention";
  const secrecy = [SECRECY.public, SECRECY.partial][1 + types[b].indexOf(1)] ?? SECRECY.private;
  const best = Math.max(...rivals.map((scores) => scores[b]));
  return `${secrecy} · ${own[b] ? `you ${points(own[b], 0)}, best rival ${points(best, 0)}` : "no score yet"}`;
}

export function providerSeat({ history, now: first }) {
  // The game divides the three levels by their sum. Keeping them as set stops the sliders from drifting.
  const { portfolio } = history.at(-1).decisions[first.agent] ?? first.decision;
  const parts = AREAS.map((area) => ({ ...area, range: first.ranges.portfolio[area.key] }));
  const levels = parts.map(({ key, range }) => within(portfolio[key], range));
  const [chosen, focus, priorities] = [{}, new Map(), tight()];
  const studying = fold("Which tests to study for", priorities, { open: matchMedia("(min-width: 900px)").matches });

  function draw({ benchmarks, now: { decision, ranges, fields } }) {
    const level = (key) =>
      key in ranges &&
      slider({ ...LEVELS[key], value: chosen[key] ?? decision[key], range: ranges[key] }, (to) => (chosen[key] = to));
    const priority = (label, b) => {
      if (!fields.focus[b]) return null;
      const scale = { range: ranges.focus[label], step: 0.1, write: (value) => decimal(value, 1) };
      const value = focus.get(label) ?? fields.focus[b];
      return slider({ label, help: standingOn(b, fields), value, ...scale }, (to) => focus.set(label, to));
    };
    fill(priorities, hint("Priorities count only against one another."), benchmarks.map(priority));
    return [
      hint("Split your budget. More for one leaves less for the others."),
      sharingSliders(levels, parts, percent),
      level("declaration"),
      notice("small", wantsOf(fields.consumer_signal)),
      level("orientation"),
      studying,
    ];
  }

  const split = () => Object.fromEntries(AREAS.map(({ key }, place) => [key, levels[place]]));
  return { draw, decision: () => ({ ...chosen, portfolio: split(), focus: Object.fromEntries(focus) }) };
}
