// The regulator's and the evaluator's decision: one of the legal moves, of which some need an object.

import { dropdown, input } from "../controls.js";
import { aside, bold, box, hint, notice } from "../parts.js";
import { html } from "../static/dom.js";
import { percent } from "../static/format.js";
import { mostly } from "../static/skills.js";
import { points } from "../words.js";

const NOTHING = "none";
const RAISE_SAFETY = ["audit", "sanction", "emergency"];
const SKILLS_SHOWN = 3;

const REGULATOR = {
  title: "Levers",
  keys: ["lever", "target"],
  moves: {
    none: "Wait and watch",
    commitment: "Ask for safety pledges",
    advisory: "Warn the public",
    disclosure: "Order disclosure",
    audit: "Audit the industry",
    sanction: "Fine a company",
    emergency: "Investigate an emergency",
  },
  help(meanings, lever, isOpen, { scrutiny_raises_safety: raises }) {
    if (!isOpen && lever !== "emergency") return "Too soon after an earlier action.";
    return meanings[lever] + (raises && RAISE_SAFETY.includes(lever) ? " Forces spending on safety." : "");
  },
  describe(name, { now: { fields, provider_order: order } }) {
    return fields.hazards_known ? `${name} (flaws ${percent(fields.known_hazard[order.indexOf(name)])})` : name;
  },
  alarm: ({ fields }, before) => fields.hazards_known && !before.fields.hazards_known && "You can see all flaws now.",
  repeats: true,
  keeping: "A lever that you keep is pulled again whenever it is allowed.",
};

const EVALUATOR = {
  title: "Moves",
  keys: ["move", "benchmark"],
  moves: { none: "Leave the benchmarks as they are", introduce: "Add a benchmark", retire: "Retire a benchmark" },
  help: (meanings, move) => meanings[move === NOTHING ? "leave" : move],
  describe(name, { benchmarks, weights, now: { fields } }) {
    const b = benchmarks.indexOf(name);
    if (fields.benchmark_fit) return `Fit ${points(fields.benchmark_fit[b], 0)}: ${name} (${mostly(weights[b], 1)})`;
    return `${name} (${mostly(weights[b], 1)}${fields.benchmark_saturated?.[b] ? "; scores have stalled" : ""})`;
  },
  /** The best fit comes first among those to add, and the worst among those to retire. */
  rank: (name, move, { benchmarks, now: { fields } }) =>
    (move === "retire" ? 1 : -1) * (fields.benchmark_fit?.[benchmarks.indexOf(name)] ?? 0),
  above({ now: { deciding, fields }, next_turn: next }) {
    const waiting = next == null ? "You have held your last review." : `Your next review is after round ${next}.`;
    const timing = deciding ? notice("good", "You can change the benchmarks now.") : notice("", waiting);
    const needs = mostly(fields.coming_needs ?? fields.consumer_signal, SKILLS_SHOWN);
    const fit = " A benchmark's fit says how well it matches that.";
    return [timing, hint(fields.coming_needs ? `Users mostly need ${needs}.` : `Users seem to need ${needs}.${fit}`)];
  },
  keeping: "A benchmark is added or retired only once.",
};

function moveSeat(
  { words: { moves: meanings } },
  { title, keys: [verb, noun], moves, help, describe, rank, above, alarm, repeats, keeping },
) {
  let [chosen, round] = [NOTHING];
  const objects = {}; // by move
  const legal = ({ now }, move) => now.legal_moves.filter((each) => each[verb] === move);
  const playable = (game) => legal(game, chosen).find((each) => !each[noun] || each[noun] === objects[chosen]);

  function choice(game, [move, label]) {
    const possible = legal(game, move).map((each) => each[noun]);
    if (rank) possible.sort((a, b) => rank(a, move, game) - rank(b, move, game));
    const isOpen = possible.length > 0;
    if (isOpen && !possible.includes(objects[move])) objects[move] = possible[0];
    const radio = input("radio", () => (chosen = move), { name: "move", checked: move === chosen, disabled: !isOpen });
    const onPick = (object) => {
      objects[move] = object;
      radio.click();
    };
    const options = possible.filter(Boolean).map((object) => [object, describe(object, game)]);
    const list =
      options.length > 0 && dropdown(options, objects[move], onPick, { "aria-label": `${label}: which one` });
    const words = html("span", {}, bold(label), aside(help(meanings, move, isOpen, game)));
    return box("choice", html("label", {}, radio, words), list);
  }

  function draw(game) {
    if (!repeats && game.round !== round) chosen = NOTHING; // it has been played
    round = game.round;
    const choices = Object.entries(moves).map((each) => choice(game, each));
    return [above?.(game), html("div", { role: "radiogroup", "aria-label": title }, choices)];
  }

  return {
    draw,
    keeping,
    turn: (game) => ({ decisions: { [game.now.agent]: playable(game) ?? {} } }),
    settle: () => (chosen = NOTHING),
    alarm: ({ now }, { now: before }) =>
      alarm?.(now, before) ||
      (chosen === NOTHING && now.legal_moves.length > 1 && before.legal_moves.length === 1 && "You can act again."),
  };
}

export const regulatorSeat = (session) => moveSeat(session, REGULATOR);
export const evaluatorSeat = (session) => moveSeat(session, EVALUATOR);
