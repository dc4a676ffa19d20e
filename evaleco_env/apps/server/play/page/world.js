// The form in which a world is edited.

import { dropdown, field, input } from "./controls.js";
import { box, muted, panel, stack } from "./parts.js";
import { BENCHMARKS, COMPANIES, editableList } from "./rows.js";
import { closeUpSeats, seating } from "./seating.js";
import { WHO_THEY_ARE } from "./words.js";

const ABOUT_BENCHMARKS =
  "These tests make the leaderboard. One arrives about every fourth round, and those in reserve only if the evaluator picks them.";

function rules(design, options, onChange) {
  const choose = (changes) => {
    Object.assign(design, changes);
    onChange();
  };
  const rule = ([key, { label, help, options: choices }]) => {
    const unlessUsual = (value) => (value === Object.keys(choices)[0] ? undefined : value);
    const onChoose = (value) => choose({ rules: { ...design.rules, [key]: unlessUsual(value) } });
    return field(label, dropdown(choices, design.rules?.[key], onChoose), help);
  };
  const played = { value: (design.rounds ?? options.rounds) - 1, min: 1, max: options.limits.max_rounds - 1 };
  const length = input("number", (rounds) => choose({ rounds: rounds + 1 }), played); // round 0 plays itself
  const about = `A round stands for a month. The game was designed for ${options.rounds - 1}.`;
  return box("rules", field("Rounds to play", length, about), Object.entries(options.rules).map(rule));
}

/** `showSeats` takes the seats that the server finds in the world as it now stands. */
export function worldForm(setup, options, onChange) {
  const { design } = setup;
  const seats = seating(setup, options, onChange);
  const companies = editableList(COMPANIES, design, options, onChange, (index) => closeUpSeats(setup, index));
  const models = options.models.length
    ? "A language model reads the news and decides for itself, and you can write to it during the game."
    : "Language models can sit here too, if whoever starts this server allows one.";
  const about = muted(`Choose “You” for the seat that you want. ${WHO_THEY_ARE} ${models}`);
  const element = stack(
    panel("Who sits where", [about, seats.element]),
    panel("Rules", rules(design, options, onChange)),
    panel("Companies", [muted("Open one to change it."), companies]),
    panel("Benchmarks", [muted(ABOUT_BENCHMARKS), editableList(BENCHMARKS, design, options, onChange)]),
  );
  return { element, showSeats: seats.update };
}
