// The regulator's decision: at most one lever a round.

import { dropdown } from "../controls.js";
import { html } from "../static/dom.js";
import { choice, tickOwner } from "./choices.js";

const NOTHING = "none";
const LEVERS = {
  none: ["Wait and watch", "Every lever is also bad news for the market."],
  commitment: ["Ask for safety pledges", "Companies talk more about safety."],
  advisory: ["Warn the public", "Cautious users trust the leaderboard less."],
  disclosure: ["Order disclosure", "More safety talk, and slightly slower research."],
  audit: ["Audit the industry", "Slows everyone's research for a while."],
  sanction: ["Fine a company", "It loses funding and research, and takes more care."],
  emergency: ["Investigate an emergency", "Only just after a company's critical incident."],
};
const RAISE_SAFETY = ["audit", "sanction", "emergency"];

export function regulatorSeat() {
  let lever = NOTHING;
  const targets = {};

  const isLegal = (now) =>
    now.levers.some(
      (each) => each.lever === lever && each.open && (!each.targets || each.targets.includes(targets[lever])),
    );

  function row({ lever: name, open, targets: possible }, now) {
    const [label, meaning] = LEVERS[name];
    if (open && possible && !possible.includes(targets[name])) targets[name] = possible[0];
    const onTarget = (target) => {
      targets[name] = target;
      tickOwner(list);
    };
    const list =
      possible &&
      dropdown(
        possible.map((value) => ({ value, label: value })),
        targets[name],
        onTarget,
        { "aria-label": `${label}: which one` },
      );
    const effect = now.scrutiny_raises_safety && RAISE_SAFETY.includes(name) ? " Forces spending on safety." : "";
    const help = open || name === "emergency" ? meaning + effect : "Too soon after an earlier action.";
    return choice({ label, help, checked: name === lever, disabled: !open, onChoose: () => (lever = name) }, list);
  }

  return {
    draw: ({ now }) =>
      html(
        "div",
        { role: "radiogroup", "aria-label": "Levers" },
        now.levers.map((each) => row(each, now)),
      ),
    decision: ({ now }) => (isLegal(now) ? { lever, target: targets[lever] ?? null } : { lever: NOTHING }),
    hasChoice: ({ now }) => lever === NOTHING && now.levers.some((each) => each.open && each.lever !== NOTHING),
    settle: () => (lever = NOTHING),
    keeping: "A lever that you keep is pulled again whenever it is allowed.",
  };
}
