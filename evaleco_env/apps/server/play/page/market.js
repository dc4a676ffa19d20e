// The market as the seat sees it: headline figures, charts and the leaderboard.

import { panel, table } from "./controls.js";
import { lineChart } from "./static/chart.js";
import { fill, html, swatch } from "./static/dom.js";
import { MISSING, percent, signed, words } from "./static/format.js";
import { studiesPanel } from "./studies.js";
import { AIMS, points } from "./words.js";

const CHART_HEIGHT = 190;
const INK = "#1b1f27";

/** The mean of the rewards that count toward the goal, or NaN before there is one. */
export function averageSoFar({ history, goal }) {
  const counted = history.slice(goal.first_round);
  return counted.reduce((sum, { reward }) => sum + reward, 0) / counted.length;
}

const tile = (label, value, remark) =>
  html(
    "div",
    { class: "panel tile" },
    html("span", { class: "eyebrow" }, label),
    html("b", {}, value),
    html("span", { class: "small muted" }, remark),
  );

export function tiles(game) {
  const { history, goal, seat, providers } = game;
  const { name, write } = AIMS[goal.aim];
  const [before, now] = [history.at(-2), history.at(-1)];
  const average = averageSoFar(game);
  const mark = goal.bar == null ? "No pass mark" : `Pass mark: ${write(goal.bar)}`;
  const leaderBy = (values) => values.indexOf(Math.max(...values));
  const shown = [
    tile("Your average", write(average), Number.isFinite(average) ? mark : `Counts from round ${goal.first_round}`),
  ];
  if (seat.role !== "provider") {
    const [largest, best] = [leaderBy(now.share), leaderBy(now.score)];
    return [
      tile(words(name), before ? write(now.reward) : MISSING, "In this round"),
      shown,
      tile("Most users", providers[largest].name, `${percent(now.share[largest])} of the market`),
      tile("Best scores", providers[best].name, `Test score ${points(now.score[best])}`),
    ];
  }
  const p = seat.index;
  const place = 1 + now.score.filter((score) => score > now.score[p]).length;
  const change = before ? `${signed(100 * (now.share[p] - before.share[p]), 1)} this round` : "At the start";
  return [
    tile("Your share", percent(now.share[p], 1), change),
    shown,
    tile("Your test score", points(now.score[p]), `Place ${place} of ${providers.length}`),
    tile(
      "Your incidents",
      String(history.filter(({ incident }) => incident).length),
      game.now.sanctioned ? "You are being fined" : "So far",
    ),
  ];
}

function leaderboard({ history, providers, seat }) {
  const { share, score } = history.at(-1);
  const rows = providers
    .map(({ name, colour }, p) => {
      const isYours = seat.role === "provider" && p === seat.index;
      const title = html(
        "span",
        { class: "named" },
        swatch(colour),
        name,
        isYours && html("span", { class: "badge" }, "You"),
      );
      return {
        score: score[p],
        row: { class: isYours && "yours", cells: [title, points(score[p]), percent(share[p], 1)] },
      };
    })
    .sort((a, b) => b.score - a.score);
  return table(
    ["Company", "Test score", "Market share"],
    rows.map(({ row }) => row),
  );
}

/** What a seat other than a company plays for. An investor earns nothing until it has backed someone. */
function rewardPanel({ aim }, common) {
  const { name, write, starts = "you have played a round" } = AIMS[aim];
  const chart = lineChart({ ...common, label: `Your ${name} by round`, format: write });
  const waiting = html("p", { class: "muted" }, `This chart starts once ${starts}.`);

  function update({ history }) {
    const values = history.map(({ reward }) => reward);
    waiting.hidden = values.some(Boolean);
    chart.element.hidden = !waiting.hidden;
    chart.update({ series: [{ name: "You", colour: INK, values }], cursor: history.length - 1 });
  }

  return { element: panel(words(name), {}, waiting, chart.element), update };
}

export function marketPanels({ rounds, seat, goal }) {
  const common = { rounds, height: CHART_HEIGHT };
  const shares = lineChart({
    ...common,
    label: "Market share by round",
    format: (value) => percent(value, 1),
    tickFormat: percent,
    min: 0,
  });
  const scores = lineChart({
    ...common,
    label: "Test score by round",
    format: points,
    tickFormat: (value) => points(value, 0),
  });
  const own = seat.role === "provider" ? null : rewardPanel(goal, common);
  const [board, studies] = [html("div"), studiesPanel()];
  const element = html(
    "div",
    { class: "stack market" },
    own?.element,
    studies.element,
    panel("Market share", {}, shares.element),
    panel("Test scores", {}, scores.element, board),
  );

  function update(game) {
    const seriesOf = (key) =>
      game.providers.map(({ name: company, colour }, p) => ({
        name: seat.role === "provider" && p === seat.index ? "You" : company,
        colour,
        values: game.history.map((round) => round[key][p]),
      }));
    const cursor = game.history.length - 1;
    shares.update({ series: seriesOf("share"), cursor });
    scores.update({ series: seriesOf("score"), cursor });
    own?.update(game);
    fill(board, leaderboard(game));
    studies.update(game);
  }

  return { element, update };
}
