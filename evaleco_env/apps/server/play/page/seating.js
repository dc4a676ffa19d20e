// Who sits where: the person in one seat, and a computer player or a language model in each of the others.

import { dropdown, field, textArea } from "./controls.js";
import { aside, bold, box, wide } from "./parts.js";
import { fill, html, swatch } from "./static/dom.js";
import { plainName, ROLES } from "./words.js";

const YOU = "you";
const HEURISTIC = "heuristic";
const FOR_ANY_SEAT = [HEURISTIC, "random"]; // the other players run only companies
const MEMORIES = { recent: "Its latest notes", retrieval: "The notes that fit the news" };
const PLANNERS = { direct: "Decides at once", reflect: "Reflects first (3 times the cost)" };
const EXAMPLE = "For example: You are cautious, and you want hospitals as customers.";

export function seating(setup, options, onChange) {
  const element = box("seats");
  let seats = [];

  function choose(agent, policy) {
    delete setup.players[agent];
    if (policy === YOU) setup.seat = agent;
    else if (policy !== HEURISTIC) setup.players[agent] = { policy };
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

  function row({ agent, role, name, colour }) {
    const policy = agent === setup.seat ? YOU : (setup.players[agent]?.policy ?? HEURISTIC);
    const choices = [
      [YOU, "You"],
      ...Object.entries(options.players).filter(([value]) => role === "provider" || FOR_ANY_SEAT.includes(value)),
      ...options.models.map((model) => [model, model.replace("llm:", "Language model: ")]),
    ];
    if (!choices.some(([value]) => value === policy)) choices.push([policy, `Not available: ${policy}`]);
    if (policy === YOU) choices.length = 1; // somebody must be you, so the way to leave a seat is to take another
    return box(
      policy === YOU ? "seat yours" : "seat",
      html("span", {}, bold(colour && swatch(colour), plainName(name)), ROLES[role] !== name && aside(ROLES[role])),
      dropdown(choices, policy, (to) => choose(agent, to), {
        name: agent,
        "aria-label": `Who plays ${plainName(name)}`,
      }),
      options.models.includes(policy) && modelSettings(setup.players[agent], plainName(name)),
    );
  }

  const draw = () => fill(element, seats.map(row));

  /** Show these seats. Nothing is drawn again unless they differ, so that typing is not interrupted. */
  function update(latest) {
    const before = JSON.stringify(seats);
    seats = latest;
    if (JSON.stringify(seats) !== before) draw();
  }

  return { element, update };
}

/** Seats follow their companies when the one at `removed` leaves the list. */
export function closeUpSeats(setup, removed) {
  const moved = (agent) => {
    const [role, number] = agent.split("_");
    if (role !== "provider" || Number(number) < removed) return agent;
    return Number(number) === removed ? null : `provider_${number - 1}`;
  };
  const players = Object.entries(setup.players).map(([agent, player]) => [moved(agent), player]);
  setup.seat = moved(setup.seat) ?? "provider_0";
  setup.players = Object.fromEntries(players.filter(([agent]) => agent && agent !== setup.seat));
}
