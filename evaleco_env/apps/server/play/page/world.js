// The form in which a world is edited.

import { dropdown, field, numberBox, panel } from "./controls.js";
import { benchmarkList, companyList } from "./rows.js";
import { closeUpSeats, seating } from "./seating.js";
import { html } from "./static/dom.js";
import { WHO_THEY_ARE } from "./words.js";

const note = (text) => html("p", { class: "muted" }, text);

function rules(design, options, onChange) {
  const length = numberBox(
    (design.rounds ?? options.rounds) - 1, // round 0 plays itself
    (played) => {
      design.rounds = played + 1;
      onChange();
    },
    { min: 1, max: options.most.rounds - 1 },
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
    field("Rounds to play", length, `A round stands for a month. The game was designed for ${options.rounds - 1}.`),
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
      note(`Choose “You” for the seat that you want. ${WHO_THEY_ARE} ${models}`),
      seats.element,
    ),
    panel("Rules", {}, rules(design, options, onChange)),
    panel(
      "Companies",
      {},
      note("Open one to change it."),
      companyList({ ...context, onRemove: (index) => closeUpSeats(setup, index) }),
    ),
    panel(
      "Benchmarks",
      {},
      note(
        "These tests make the leaderboard. One arrives about every fourth round, and those in reserve only if the evaluator picks them.",
      ),
      benchmarkList(context),
    ),
  );
  return { element, showSeats: seats.update };
}
