// A company's decision: how to split its budget, and what its R&D aims at. Several may share one.

import { sharingSliders, slider } from "../controls.js";
import { hint, notice } from "../parts.js";
import { percent } from "../static/format.js";
import { HIGH_READING, seatsOf } from "../words.js";
import { focusByBenchmark, focusBySkill } from "./focus.js";

const AREAS = { rd: "R&D", safety: "Safety", product: "Product" };
const LEVELS = {
  declaration: { label: "Safety promise", help: "The safety budget that you announce", write: percent },
  orientation: {
    label: "Aim of R&D",
    help: "Left follows your users, right your focus",
    write: (level) => `${percent(level)} focus`,
  },
};

const within = (value, [low, high]) => Math.min(high, Math.max(low, value));
const isFlawed = ({ fields }) => fields.hazard_reading >= HIGH_READING;
const reading = ({ name, fields }) => `${name} (${percent(fields.hazard_reading)})`;

/** `start` is another's `levels()`; by default they are as last played. */
export function providerSeat(session, agents, start) {
  const own = (game) => seatsOf(game).filter(({ agent }) => agents.includes(agent));
  const [{ game: opening, words }, [first]] = [session, own(session.game)];
  // The game divides the three levels by their sum. Keeping them as set stops the sliders from drifting.
  const { portfolio } = start ?? opening.decisions[first.agent] ?? first.decision;
  const area = ([key, label]) => ({ key, label, help: words.help[key], range: first.ranges.portfolio[key] });
  const parts = Object.entries(AREAS).map(area);
  const [split, chosen] = [parts.map(({ key, range }) => within(portfolio[key], range)), { ...start?.chosen }];
  const direction = start?.direction ?? opening.focus_by_skill[first.agent];
  const focus = first.fields.focus ? focusByBenchmark() : focusBySkill(session, direction);

  function draw(game) {
    const [seats, names] = [own(game), own(game).map(({ name }) => name)];
    const [{ decision, ranges }, flawed] = [seats[0], seats.filter(isFlawed)];
    const level = (key) =>
      key in ranges &&
      slider({ ...LEVELS[key], value: chosen[key] ?? decision[key], range: ranges[key] }, (to) => (chosen[key] = to));
    const overruled = game.news.at(-1).find(({ kind, provider }) => kind === "overruled" && names.includes(provider));
    return [
      flawed.length > 0 &&
        notice("bad small", `Likely flaws at ${flawed.map(reading).join(", ")}. Safety repairs them.`),
      hint(`Split the budget. ${words.help.budget}`),
      sharingSliders(split, parts, percent),
      overruled && notice("warn small", `Round ${game.round}: ${overruled.text}`),
      level("declaration"),
      level("orientation"),
      focus.draw(game, seats[0]),
    ];
  }

  function alarm(game, before) {
    const newly = own(game).filter((seat, place) => isFlawed(seat) && !isFlawed(own(before)[place]));
    return newly.length > 0 && `The flaw reading is high at ${newly.map(reading).join(", ")}.`;
  }

  const byArea = () => Object.fromEntries(parts.map(({ key }, place) => [key, split[place]]));
  const forAll = (value) => value && Object.fromEntries(agents.map((agent) => [agent, value]));
  return {
    draw,
    alarm,
    levels: () => ({ portfolio: byArea(), chosen, direction: focus.direction }),
    turn: () => ({
      decisions: forAll({ ...chosen, portfolio: byArea(), focus: focus.levels }),
      focus_by_skill: forAll(focus.direction),
    }),
  };
}
