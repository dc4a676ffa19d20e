// Who sits where: the person in one seat, and a computer player or a language model in each of the others.

import { dropdown, field, textArea } from "./controls.js";
import { fill, html, swatch } from "./static/dom.js";
import { plainName, ROLES } from "./words.js";

const YOU = "you";
const HEURISTIC = "heuristic";

export function seating(setup, options, onChange) {
  const element = html("div", { class: "seats" });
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
    const persona = textArea(player.persona ?? "", set("persona"), {
      maxlength: options.most.persona,
      placeholder: "For example: You are cautious, and you want hospitals as customers.",
    });
    return html(
      "div",
      { class: "editor", role: "group", "aria-label": `The language model that plays ${name}` },
      html(
        "div",
        { class: "wide" },
        field("Persona", persona, "Who it is and what it wants. Left empty, it has the seat's usual one."),
      ),
      field(
        "Memory",
        dropdown(options.memories, player.memory, set("memory")),
        "Which of its own notes it reads again.",
      ),
      field("Planner", dropdown(options.planners, player.planner, set("planner")), "How it comes to a decision."),
    );
  }

  function row({ agent, role, name, colour }) {
    const player = setup.players[agent];
    const isYours = agent === setup.seat;
    const choices = [
      { value: YOU, label: "You" },
      ...options.players.filter(({ roles }) => roles.includes(role)),
      ...options.models,
    ];
    if (player && !choices.some(({ value }) => value === player.policy))
      choices.push({ value: player.policy, label: `Not available: ${player.policy}` });
    // Somebody must be you, so the way to leave a seat is to take another.
    const [offered, chosen] = isYours ? [choices.slice(0, 1), YOU] : [choices, player?.policy ?? HEURISTIC];
    const label = { name: agent, "aria-label": `Who plays ${plainName(name)}` };
    const chooser = dropdown(offered, chosen, (policy) => choose(agent, policy), label);
    const isModel = !isYours && options.models.some(({ value }) => value === player?.policy);
    const kind = ROLES[role] !== name && html("span", { class: "small muted" }, ROLES[role]);
    return html(
      "div",
      { class: `seat ${isYours ? "yours" : ""}` },
      html("span", {}, html("b", {}, colour && swatch(colour), plainName(name)), kind),
      chooser,
      isModel && modelSettings(player, plainName(name)),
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
