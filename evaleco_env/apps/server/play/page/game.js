// The game's screen: where things stand, the seat's decision, the market and the news; at the end, the result.

import { ask, gamePath } from "./api.js";
import { panel } from "./controls.js";
import { marketPanels, tiles } from "./market.js";
import { newsFeed } from "./news.js";
import { resultOf } from "./result.js";
import { shakePanel } from "./shake.js";
import { fill, html } from "./static/dom.js";
import { turnPanel } from "./turn.js";
import { goalOf, seatInWords } from "./words.js";

export function gameScreen({ id, game, setup, options }) {
  /** What the panels share: the game as last fetched, and a way to fetch it again. */
  const session = {
    id,
    game,
    async refresh() {
      const latest = await ask(gamePath(id));
      if (latest.history.length < session.game.history.length) return; // overtaken by a later answer
      session.game = latest;
      draw();
    },
  };
  const last = game.rounds - 1;
  const [goal, round] = [html("p", { class: "muted" }), html("b", { id: "round", "aria-live": "polite" })];
  const progress = html("progress", { max: last, "aria-label": "Rounds played" });
  const figures = html("div", { class: "tiles" });
  const news = newsFeed();
  const ending = html("div", { hidden: true });
  const [market, turn, shake] = [marketPanels(game), turnPanel(session), shakePanel(session, options)];
  const board = html(
    "div",
    { class: "board" },
    turn.element,
    market.element,
    html("div", { class: "stack side" }, panel("News", {}, news.element), shake.element),
  );

  function draw() {
    const now = session.game;
    progress.value = now.history.length - 1;
    round.textContent = `Round ${now.history.length - 1} of ${last}`;
    goal.textContent = `You are ${seatInWords(now.seat)}. ${goalOf(now.goal)}`;
    fill(figures, tiles(now));
    news.update(now);
    market.update(now);
    if (!now.done) return turn.update();
    if (!ending.hidden) return;
    board.classList.add("over");
    turn.element.hidden = shake.element.hidden = figures.hidden = true;
    fill(ending, resultOf({ id, game: now, setup })).hidden = false;
    scrollTo(0, 0);
    ending.querySelector("h2").focus({ preventScroll: true });
  }

  draw();
  return html(
    "div",
    { class: "stack" },
    html(
      "div",
      { class: "heading" },
      html("div", { class: "stack tight" }, html("h1", { tabindex: -1 }, game.title), goal),
      html("div", { class: "clock" }, round, progress),
    ),
    ending,
    figures,
    board,
  );
}
