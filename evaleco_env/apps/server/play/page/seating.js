// Who sits where: the person in one seat, and a computer player or a language model in each of the others.

import { gameOf, HEURISTIC, keyOf } from "./asked.js";
import { dropdown, field, textArea } from "./controls.js";
import { aside, bold, box, wide } from "./parts.js";
import { fill, html, swatch } from "./static/dom.js";
import { plainName, ROLES } from "./words.js";

const YOU = "you";
const MEMORIES = { recent: "Its latest notes", retrieval: "The notes that fit the news" };
const PLANNERS = { direct: "Decides at once", reflect: "Reflects first (3 times the cost)" };
const EXAMPLE = "For example: You are cautious, and you want hospitals as customers.";

export function seating(setup, options, onChange) {
  const element = box("seats");
  let [seats, yours, shown] = [[]];

  /** A persona outlasts a change of player. */
  function choose({ agent, key }, policy) {
    if (policy === YOU) [setup.seat, yours] = [key, agent];
    else setup.players[key] = { ...setup.players[key], policy };
    draw();
    element.querySelector(`[name="${agent}"]`).focus();
    onChange();
  }

  function modelSettings(player, name) {
    const set = (key) => (value) => {
      player[key] = value;
      onChange();
    };
    const text = textArea(
      { maxlength: options.limits.max_persona, placeholder: EXAMPLE },
      player.persona,
      set("persona"),
    );
    const fields = [
      wide(field("Persona", text, "Who it is and what it wants. Left empty, it has the seat's usual one.")),
      field("Memory", dropdown(MEMORIES, player.memory, set("memory")), "Which of its own notes it reads again."),
      field("Planner", dropdown(PLANNERS, player.planner, set("planner")), "How it comes to a decision."),
    ];
    return html(
      "div",
      { class: "editor", role: "group", "aria-label": `The language model that plays ${name}` },
      fields,
    );
  }

  function row({ agent, key, role, name, colour }) {
    const policy = agent === yours ? YOU : (setup.players[key]?.policy ?? HEURISTIC);
    const choices = [
      [YOU, "You"],
      ...Object.entries(gameOf(setup.design, options).players)
        .filter(([, [, ...roles]]) => !roles.length || roles.includes(role))
        .map(([value, [label]]) => [value, label]),
      ...options.models.map((model) => [model, model.replace("llm:", "Language model: ")]),
    ];
    if (!choices.some(([value]) => value === policy)) choices.push([policy, `Not available: ${policy}`]);
    if (policy === YOU) choices.length = 1; // somebody must be you, so the way to leave a seat is to take another
    return box(
      policy === YOU ? "seat yours" : "seat",
      html(
        "span",
        {},
        bold(colour && swatch(colour), html("span", {}, plainName(name))),
        ROLES[role] !== name && aside(ROLES[role]),
      ),
      dropdown(choices, policy, (to) => choose({ agent, key }, to), {
        name: agent,
        "aria-label": `Who plays ${plainName(name)}`,
      }),
      options.models.includes(policy) && modelSettings(setup.players[key], plainName(name)),
    );
  }

  const state = () => JSON.stringify([seats, yours, setup.design.game]);

  function draw() {
    shown = state();
    fill(element, seats.map(row));
  }

  /** Show these seats. Nothing is drawn again unless they differ, so that typing is not interrupted. */
  function update(latest, held) {
    [seats, yours] = [latest.map((seat) => ({ ...seat, key: keyOf(seat.agent, setup.design) })), held];
    if (shown !== state()) draw();
  }

  return { element, update };
}
