// The person's result in a benchmark scenario, among the leaderboard's policies on the same seed.

import { aside, bold, box, hint, table } from "./parts.js";
import { html } from "./static/dom.js";
import { count, percent, words } from "./static/format.js";

const ROUNDED = 5e-6; // by which a stored result may differ from the one played

export function placeAmong(rows, measured) {
  const ahead = rows.filter(({ value }) => value > measured + ROUNDED).length;
  return `On this seed you are in place ${ahead + 1} of ${rows.length + 1}.`;
}

export function standingsTable(rows, measured, { seed }, { name, write }, players) {
  const all = [{ name: "You", value: measured + ROUNDED, isYou: true }, ...rows].sort((a, b) => b.value - a.value);
  const usual = Math.max(...rows.map(({ episodes }) => episodes));

  function line({ name: player, value, mean, runs, episodes, is_ranked, isYou }) {
    const remarks = [
      words(player) !== players[player]?.[0] && players[player]?.[0].toLowerCase(),
      runs > 1 && `mean of ${runs} trainings`,
      episodes < usual && `played ${count(episodes, "seed")}`,
      is_ranked === false && "not ranked",
    ].filter(Boolean);
    const bar = html("div", { class: "length", style: { width: percent(Math.max(0, value / all[0].value), 1) } });
    const label = box("", isYou ? bold(player) : player, remarks.length > 0 && aside(` · ${remarks.join(", ")}`), bar);
    return [label, bold(write(isYou ? measured : value)), write(mean)];
  }

  return box(
    "stack tight standings",
    table(["Policy", "This seed", "All seeds"], all.map(line), (place) => all[place].isYou),
    hint(
      `Average ${name} on seed ${seed}, and over ${count(usual, "test seed")}. One seed is partly luck, so the order varies.`,
    ),
  );
}
