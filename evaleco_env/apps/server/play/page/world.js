// The form in which a world is edited.

import { gameOf } from "./asked.js";
import { dropdown, field, input } from "./controls.js";
import { box, muted, panel, stack } from "./parts.js";
import { BENCHMARKS, COMPANIES, editableList } from "./rows.js";
import { seating } from "./seating.js";
import { fill } from "./static/dom.js";
import { WHO_THEY_ARE } from "./words.js";

function rules(design, game, { max_rounds: most }, onChange) {
  const choose = (changes) => {
    Object.assign(design, changes);
    onChange();
  };
  const rule = ([key, { label, help, options: choices }]) => {
    const unlessUsual = (value) => (value === Object.keys(choices)[0] ? undefined : value);
    const onChoose = (value) => choose({ rules: { ...design.rules, [key]: unlessUsual(value) } });
    return field(label, dropdown(choices, design.rules?.[key], onChoose), help);
  };
  const played = { value: (design.rounds ?? game.rounds) - 1, min: 1, max: most - 1 };
  const length = input("number", (rounds) => choose({ rounds: rounds + 1 }), played); // round 0 plays itself
  const about = `A round stands for a month. The game was designed for ${game.rounds - 1}.`;
  return box("rules", field("Rounds to play", length, about), Object.entries(game.rules).map(rule));
}

/** `showSeats` takes the seats that the server finds in the world as it now stands, and the person's. */
export function worldForm(setup, options, onChange) {
  const [{ design }, story, parts] = [setup, muted(), stack()];
  const seats = seating(setup, options, onChange);
  const models = options.models.length
    ? "A language model reads the news and decides for itself, and you can write to it during the game."
    : "Language models can sit here too, if whoever starts this server allows one.";
  const about = muted(`Choose “You” for the seat that you want. ${WHO_THEY_ARE} ${models}`);

  function draw() {
    const game = gameOf(design, options);
    const list = (kind) => editableList(kind, design, { ...options, ...game }, onChange);
    story.textContent = game.about;
    fill(
      parts,
      panel("Who sits where", [about, seats.element]),
      panel("Rules", rules(design, game, options.limits, onChange)),
      panel("Companies", [muted(game.help.companies), list(COMPANIES)]),
      panel("Benchmarks", [muted(game.help.benchmarks), list(BENCHMARKS)]),
    );
  }

  const titles = Object.entries(options.games).map(([id, { title }]) => [id, title]);
  const onGame = (game) => {
    design.game = game;
    draw();
    onChange();
  };
  draw();
  const choice = dropdown(titles, design.game, onGame, { "aria-label": "Game" });
  return { element: stack(panel("Game", [choice, story], "tight"), parts), showSeats: seats.update };
}
