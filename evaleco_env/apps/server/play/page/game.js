// The game's screen: where things stand, the seat's decision, the market and the news; at the end, the result.

import { ask, gamePath } from "./api.js";
import { marketPanels, tiles } from "./market.js";
import { newsFeed } from "./news.js";
import { box, muted, panel, stack, tight } from "./parts.js";
import { resultOf } from "./result.js";
import { shakePanel } from "./shake.js";
import { fill, html } from "./static/dom.js";
import { turnPanel } from "./turn.js";
import { goalOf, titleOf } from "./words.js";

export function gameScreen(game, setup, options) {
  /** What the panels share: the game as last fetched, and a way to fetch it again. */
  const session = { game, refresh: async () => draw(await ask(gamePath(game.session_id))) };
  const [goal, figures, ending] = [muted(), box("tiles"), html("div", { hidden: true })];
  const round = html("b", { id: "round", "aria-live": "polite" });
  const progress = html("progress", { max: game.rounds - 1, "aria-label": "Rounds played" });
  const [market, news, turn, shake] = [
    marketPanels(game),
    newsFeed(),
    turnPanel(session),
    shakePanel(session, options),
  ];
  const board = box("board", turn.element, market.element, box("stack side", panel("News", news.element), shake));

  function draw(latest) {
    if (latest.round < session.game.round) return; // overtaken by a later answer
    session.game = latest;
    progress.value = latest.round;
    round.textContent = `Round ${latest.round} of ${progress.max}`;
    goal.textContent = goalOf(latest.now, latest.goal);
    fill(figures, tiles(latest));
    news.update(latest);
    market.update(latest);
    if (!latest.done) return turn.update();
    if (!ending.hidden) return;
    board.classList.add("over");
    turn.element.hidden = shake.hidden = figures.hidden = true;
    fill(ending, resultOf(latest, setup)).hidden = false;
    scrollTo(0, 0);
    ending.querySelector("h2").focus({ preventScroll: true });
  }

  draw(game);
  const title = html("h1", { tabindex: -1 }, titleOf(game.task, options));
  return stack(box("heading", tight(title, goal), box("clock", round, progress)), ending, figures, board);
}
