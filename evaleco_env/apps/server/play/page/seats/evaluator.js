// The evaluator's decision: at each review it may add a benchmark or retire one.

import { dropdown } from "../controls.js";
import { html } from "../static/dom.js";
import { percent } from "../static/format.js";
import { SKILLS } from "../words.js";
import { choice, tickOwner } from "./choices.js";

const NOTHING = "none";
const SKILLS_SHOWN = 3;
const MOVES = {
  none: ["Leave the tests as they are", "Nothing changes until your next review."],
  introduce: ["Add a benchmark", "Companies will start to study for it."],
  retire: ["Retire a benchmark", "It leaves the leaderboard for good."],
};

const mostly = (weights, count) =>
  SKILLS.map((skill, d) => [skill.toLowerCase(), weights[d]])
    .sort((a, b) => b[1] - a[1])
    .slice(0, count)
    .map(([skill, weight]) => `${skill} ${percent(weight)}`)
    .join(", ");

export function evaluatorSeat() {
  let move = NOTHING;
  const picked = {};

  function row(name, candidates) {
    const [label, help] = MOVES[name];
    if (candidates && !candidates.some((each) => each.name === picked[name])) picked[name] = candidates[0]?.name;
    const describe = (each) =>
      `${each.name} (${mostly(each.weights, 1)}${each.saturated ? "; scores have stalled" : ""})`;
    const onPick = (benchmark) => {
      picked[name] = benchmark;
      tickOwner(list);
    };
    const options = candidates?.map((each) => ({ value: each.name, label: describe(each) }));
    const list = options && dropdown(options, picked[name], onPick, { "aria-label": `${label}: which one` });
    return choice(
      { label, help, checked: move === name, disabled: candidates?.length === 0, onChoose: () => (move = name) },
      list,
    );
  }

  const isOpen = (now) => now[move]?.some((each) => each.name === picked[move]);

  function draw({ now }) {
    if (!isOpen(now)) move = NOTHING; // it has been played, and must not pass to the next in the list
    const waiting =
      now.next_turn == null ? "You have held your last review." : `Your next review is after round ${now.next_turn}.`;
    return [
      html(
        "p",
        { class: `notice ${now.deciding ? "good" : ""}` },
        now.deciding ? "It is time for your review." : waiting,
      ),
      html("p", { class: "small muted" }, `Users mostly need ${mostly(now.needs, SKILLS_SHOWN)}.`),
      html(
        "div",
        { role: "radiogroup", "aria-label": "Moves" },
        row(NOTHING),
        row("introduce", now.introduce),
        row("retire", now.retire),
      ),
    ];
  }

  return {
    draw,
    decision: ({ now }) => (isOpen(now) ? { move, benchmark: picked[move] } : { move: NOTHING }),
    hasChoice: ({ now }) => now.deciding,
    keeping: "A benchmark is added or retired only once.",
  };
}
