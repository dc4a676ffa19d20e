// The four figures at the head of a game.

import { aside, bold, box } from "./parts.js";
import { html } from "./static/dom.js";
import { percent, signed, sum, words } from "./static/format.js";
import { AIMS, points, rewardOf, seatsOf, share } from "./words.js";

const tile = (label, value, remark) =>
  box("panel tile", html("span", { class: "eyebrow" }, label), bold(value), aside(remark));

const highest = (levels) => Object.keys(levels).reduce((a, b) => (levels[b] > levels[a] ? b : a));
const change = (now, before) => (before == null ? "At the start" : `${signed(100 * (now - before), 1)} this round`);

export function tiles(game) {
  const { history, goal, now: seat, companies, seen, news } = game;
  const { name, write } = AIMS[goal.aim];
  const { market_share: shares, score: scores } = history.at(-1);
  const counted = history.slice(goal.first_round).map(rewardOf);
  const mark = goal.bar == null ? "So far" : `Pass mark: ${write(goal.bar)}`;
  const since = counted.length ? mark : `Counts from round ${goal.first_round}`;
  const average = tile("Your average", write(sum(counted) / counted.length), since);
  const earned = (remark) => tile(words(name), write(rewardOf(history.at(-1))), remark);
  const { adoption } = seen[seat.agent];
  const size = adoption && tile("Market size", share(adoption.at(-1)), change(adoption.at(-1), adoption.at(-2)));

  if (seat.role !== "provider") {
    const [largest, best] = [shares, scores].map(highest);
    const { gap } = seat.fields;
    return [
      earned("In this round"),
      average,
      size ?? tile("Most users", largest, `${percent(shares[largest])} of the market`),
      gap == null
        ? tile("Best scores", best, `Benchmark score ${points(scores[best])}`)
        : tile("Score gap", signed(100 * gap, 1), "Scores less satisfaction"),
    ];
  }
  const own = seatsOf(game);
  if (size) {
    const worst = own.reduce((a, b) => (b.fields.hazard_reading > a.fields.hazard_reading ? b : a));
    const whose = own.length > 1 ? `The highest, at ${worst.name}` : "A noisy estimate";
    const held = `${share(sum(own.map((each) => shares[each.name])))} of the market`;
    return [earned(held), average, size, tile("Flaw reading", percent(worst.fields.hazard_reading), whose)];
  }
  const place = 1 + Object.values(scores).filter((score) => score > scores[seat.name]).length;
  const incidents = news.flat().filter(({ kind }) => kind === "incident");
  return [
    tile("Your share", share(shares[seat.name]), change(shares[seat.name], history.at(-2)?.market_share[seat.name])),
    average,
    tile("Your score", points(scores[seat.name]), `Place ${place} of ${companies.length}`),
    tile("Your incidents", incidents.length, seat.fields.sanctioned[0] ? "You are being fined" : "So far"),
  ];
}
