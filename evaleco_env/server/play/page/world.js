// The form in which a world is edited.

import { dropdown, field, numberBox, panel } from "./controls.js";
import { benchmarkList, companyList } from "./rows.js";
import { closeUpSeats, seating } from "./seating.js";
import { html } from "./static/dom.js";

const note = (text) => html("p", { class: "muted" }, text);

function rules(design, options, onChange) {
  const length = numberBox(
    design.rounds ?? options.rounds,
    (rounds) => {
      design.rounds = rounds;
      onChange();
    },
    { min: 2, max: options.most.rounds },
  );
  const rule = ({ key, label, help, options: choices }) => {
    const choose = (value) => {
      design.rules = { ...design.rules, [key]: value };
      if (value === choices[0].value) delete design.rules[key];
      onChange();
    };
    return field(label, dropdown(choices, design.rules?.[key], choose), help);
  };
  return html(
    "div",
    { class: "rules" },
    field("Rounds", length, `The game was designed for ${options.rounds}. Round 0 plays itself.`),
    options.rules.map(rule),
  );
}

/** `showSeats` takes the seats that the server finds in the world as it now stands. */
export function worldForm(setup, options, onChange) {
  const { design } = setup;
  const seats = seating(setup, options, onChange);
  const context = { design, options, onChange };
  const models = options.models.length
    ? "A language model reads the news and decides for itself, and you can write to it during the game."
    : "Language models can sit here too, if whoever starts this server allows one.";
  const element = html(
    "div",
    { class: "stack" },
    panel(
      "Who sits where",
      {},
      note(`Choose “You” for the seat that you want. The rule of thumb is a fixed set of simple habits, and the trained AI learned by playing many games. ${models}`),
      seats.element,
    ),
    panel("Rules", {}, rules(design, options, onChange)),
    panel("Companies", {}, note("Open one to change it."), companyList({ ...context, onRemove: (index) => closeUpSeats(setup, index) })),
    panel(
      "Benchmarks",
      {},
      note("These tests make the leaderboard. One arrives about every fourth round, and those in reserve only if the evaluator picks them."),
      benchmarkList(context),
    ),
  );
  return { element, showSeats: seats.update };
}
