// The regulator's and the evaluator's decision: one of the legal moves, of which some need an object.

import { dropdown, input } from "../controls.js";
import { aside, bold, box, hint, notice } from "../parts.js";
import { html } from "../static/dom.js";
import { percent } from "../static/format.js";
import { ranked } from "../words.js";

const NOTHING = "none";
const RAISE_SAFETY = ["audit", "sanction", "emergency"];
const SKILLS_SHOWN = 3;

function mostly(weights, count) {
  const parts = ranked(weights).map(({ skill, level }) => `${skill} ${percent(level)}`);
  return parts.slice(0, count).join(", ");
}

const REGULATOR = {
  title: "Levers",
  keys: ["lever", "target"],
  moves: {
    none: ["Wait and watch", "Every lever is also bad news for the market."],
    commitment: ["Ask for safety pledges", "Companies talk more about safety."],
    advisory: ["Warn the public", "Cautious users trust the leaderboard less."],
    disclosure: ["Order disclosure", "More safety talk, and slightly slower research."],
    audit: ["Audit the industry", "Slows everyone's research for a while."],
    sanction: ["Fine a company", "It loses funding and research, and takes more care."],
    emergency: ["Investigate an emergency", "Only just after a company's critical incident."],
  },
  help(meaning, lever, isOpen, { scrutiny_raises_safety }) {
    if (!isOpen && lever !== "emergency") return "Too soon after an earlier action.";
    return meaning + (scrutiny_raises_safety && RAISE_SAFETY.includes(lever) ? " Forces spending on safety." : "");
  },
  repeats: true,
  keeping: "A lever that you keep is pulled again whenever it is allowed.",
};

const EVALUATOR = {
  title: "Moves",
  keys: ["move", "benchmark"],
  moves: {
    none: ["Leave the tests as they are", "Nothing changes until your next review."],
    introduce: ["Add a benchmark", "Companies will start to study for it."],
    retire: ["Retire a benchmark", "It leaves the leaderboard for good."],
  },
  describe(name, { benchmarks, now: { fields } }) {
    const b = benchmarks.indexOf(name);
    return `${name} (${mostly(fields.weights[b], 1)}${fields.benchmark_saturated[b] ? "; scores have stalled" : ""})`;
  },
  above({ now, next_turn: next }) {
    const waiting = next == null ? "You have held your last review." : `Your next review is after round ${next}.`;
    const timing = now.deciding ? notice("good", "It is time for your review.") : notice("", waiting);
    return [timing, hint(`Users mostly need ${mostly(now.fields.coming_needs, SKILLS_SHOWN)}.`)];
  },
  keeping: "A benchmark is added or retired only once.",
};

function moveSeat({ title, keys: [verb, noun], moves, help, describe, above, repeats, keeping }) {
  let chosen = NOTHING;
  const objects = {}; // by move
  const legal = ({ now }, move) => now.legal_moves.filter((each) => each[verb] === move);
  const playable = (game) => legal(game, chosen).find((each) => !each[noun] || each[noun] === objects[chosen]);

  function choice(game, [move, [label, meaning]]) {
    const possible = legal(game, move).map((each) => each[noun]);
    const isOpen = possible.length > 0;
    if (isOpen && !possible.includes(objects[move])) objects[move] = possible[0];
    const radio = input("radio", () => (chosen = move), { name: "move", checked: move === chosen, disabled: !isOpen });
    const onPick = (object) => {
      objects[move] = object;
      radio.click();
    };
    const options = possible.filter(Boolean).map((object) => [object, describe?.(object, game) ?? object]);
    const list =
      options.length > 0 && dropdown(options, objects[move], onPick, { "aria-label": `${label}: which one` });
    const words = html("span", {}, bold(label), aside(help?.(meaning, move, isOpen, game) ?? meaning));
    return box("choice", html("label", {}, radio, words), list);
  }

  function draw(game) {
    if (!repeats && !playable(game)) chosen = NOTHING; // it has been played, and must not pass to the next in the list
    const choices = Object.entries(moves).map((each) => choice(game, each));
    return [above?.(game), html("div", { role: "radiogroup", "aria-label": title }, choices)];
  }

  return {
    draw,
    keeping,
    decision: (game) => playable(game) ?? {},
    ...(repeats && {
      hasChoice: ({ now }) => chosen === NOTHING && now.legal_moves.length > 1,
      settle: () => (chosen = NOTHING),
    }),
  };
}

export const regulatorSeat = () => moveSeat(REGULATOR);
export const evaluatorSeat = () => moveSeat(EVALUATOR);
