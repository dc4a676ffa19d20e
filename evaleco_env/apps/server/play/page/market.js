// The market as the seat sees it: headline figures, charts, the leaderboard and what is on the record.

import { aside, badge, bold, box, muted, named, panel, table } from "./parts.js";
import { lineChart } from "./static/chart.js";
import { fill, html } from "./static/dom.js";
import { percent, signed, words } from "./static/format.js";
import { AIMS, points, share } from "./words.js";

const CHART_HEIGHT = 190;
const INK = "#1b1f27";

const tile = (label, value, remark) =>
  box("panel tile", html("span", { class: "eyebrow" }, label), bold(value), aside(remark));

/** The companies in a round, highest first in "market_share" or "score". */
const byHighest = (companies, levels) => companies.toSorted((a, b) => levels[b.name] - levels[a.name]);

export function tiles({ history, goal, now: seat, companies }) {
  const { name, write } = AIMS[goal.aim];
  const { market_share: shares, score: scores, reward } = history.at(-1);
  const counted = history.slice(goal.first_round);
  const mean = counted.reduce((sum, each) => sum + each.reward, 0) / counted.length;
  const mark = goal.bar == null ? "No pass mark" : `Pass mark: ${write(goal.bar)}`;
  const average = tile("Your average", write(mean), counted.length ? mark : `Counts from round ${goal.first_round}`);
  if (seat.role !== "provider") {
    const [largest, best] = [shares, scores].map((levels) => byHighest(companies, levels)[0].name);
    return [
      tile(words(name), write(reward ?? NaN), "In this round"),
      average,
      tile("Most users", largest, `${percent(shares[largest])} of the market`),
      tile("Best scores", best, `Test score ${points(scores[best])}`),
    ];
  }
  const place = 1 + Object.values(scores).filter((score) => score > scores[seat.name]).length;
  const gain = shares[seat.name] - history.at(-2)?.market_share[seat.name];
  const incidents = history.filter(({ events }) => events[seat.agent].some(({ kind }) => kind === "incident"));
  return [
    tile("Your share", share(shares[seat.name]), seat.round ? `${signed(100 * gain, 1)} this round` : "At the start"),
    average,
    tile("Your test score", points(scores[seat.name]), `Place ${place} of ${companies.length}`),
    tile("Your incidents", incidents.length, seat.fields.sanctioned[0] ? "You are being fined" : "So far"),
  ];
}

export function marketPanels({ rounds, now: seat, goal, companies }) {
  const { name, write, starts = "you have played a round" } = AIMS[goal.aim];
  const chart = (label, format, more) => lineChart({ rounds, height: CHART_HEIGHT, label, format, ...more });
  const shares = chart("Market share by round", share, { tickFormat: percent, min: 0 });
  const scores = chart("Test score by round", points, { tickFormat: (value) => points(value, 0) });
  const rewards = seat.role !== "provider" && chart(`Your ${name} by round`, write);
  const [waiting, board, sections] = [muted(`This chart starts once ${starts}.`), box(), box("stack tight studies")];
  const record = panel("On the record", sections);
  const isYours = ({ agent }) => agent === seat.agent;
  const byCompany = (headings, listed, cells) =>
    table(["Company", ...headings], listed.map(cells), listed.findIndex(isYours));

  function update({ history, round: cursor, record: { notes, columns } }) {
    const line = (key) => (company) => ({
      name: isYours(company) ? "You" : company.name,
      colour: company.colour,
      values: history.map((round) => round[key][company.name]),
    });
    shares.update({ series: companies.map(line("market_share")), cursor });
    scores.update({ series: companies.map(line("score")), cursor });
    if (rewards) {
      const values = history.map(({ reward }) => reward);
      waiting.hidden = values.some(Boolean); // an investor earns nothing until it has backed someone
      rewards.element.hidden = !waiting.hidden;
      rewards.update({ series: [{ name: "You", colour: INK, values }], cursor });
    }

    const { market_share, score } = history.at(-1);
    const figures = ({ name: company }) => [points(score[company]), share(market_share[company])];
    const standing = (company) => [named(company, isYours(company) && badge("You")), ...figures(company)];
    fill(board, byCompany(["Test score", "Market share"], byHighest(companies, score), standing));

    const written = (cell) => (typeof cell === "number" ? share(cell) : cell);
    const entry = (company, p) => [named(company), ...columns.map(({ cells }) => written(cells[p]))];
    const titles = columns.map(({ title }) => title);
    const sentences = notes.map((note) => html("p", { class: "small" }, note));
    fill(sections, sentences, titles.length > 0 && byCompany(titles, companies, entry));
    record.hidden = !notes.length;
  }

  const own = rewards && panel(words(name), [waiting, rewards.element]);
  const charts = [panel("Market share", shares.element), panel("Test scores", [scores.element, board])];
  return { element: box("stack market", own, record, charts), update };
}
