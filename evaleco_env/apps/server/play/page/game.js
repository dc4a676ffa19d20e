// The game's screen: where things stand, the seat's decision, the market and the news; at the end, the result.

import { ask, gamePath } from "./api.js";
import { marketPanels } from "./market.js";
import { newsFeed } from "./news.js";
import { box, muted, panel, stack, tight } from "./parts.js";
import { resultOf } from "./result.js";
import { shakePanel } from "./shake.js";
import { fill, html } from "./static/dom.js";
import { tiles } from "./tiles.js";
import { turnPanel } from "./turn.js";
import { goalOf, seatsOf, titleOf } from "./words.js";

const LOOKS_WHILE_IDLE = 3; // in the time after which a full server forgets a game

/** Calls `look` now and then while the element is in sight, and whenever it comes back into sight. */
function watch(element, seconds, look) {
  function onTime() {
    if (element.isConnected) return document.hidden || look();
    clearInterval(timer);
    document.removeEventListener("visibilitychange", onTime);
  }
  const timer = setInterval(onTime, 1000 * Math.min(seconds, 600));
  document.addEventListener("visibilitychange", onTime);
}

export function gameScreen(game, setup, options) {
  const path = gamePath(game.session_id);
  let isStepping = false;
  /** What the panels share: the game as last fetched, its words, and ways to fetch it again and to change it. */
  const session = {
    game,
    words: options.games[game.game],
    isPlaying: false,
    refresh: async () => draw(await ask(path)),
    change: async (route, body = {}) => draw(await ask(`${path}/${route}`, body)),
    async step(turn) {
      isStepping = true;
      await session.change("step", turn).finally(() => (isStepping = false));
    },
  };
  const [goal, figures, ending] = [muted(), box("tiles"), html("div", { hidden: true })];
  const round = html("b", { id: "round", "aria-live": "polite" });
  const progress = html("progress", { max: game.rounds - 1, "aria-label": "Rounds played" });
  const [market, news, turn, shake] = [
    marketPanels(game),
    newsFeed(),
    turnPanel(session),
    shakePanel(session, options),
  ];
  const side = box("stack side", panel("News", news.element, "leading"), market.beside, shake.element);
  const board = box("board", turn.element, market.element, side);

  function draw(latest) {
    if (latest.round < session.game.round) return; // overtaken by a later answer
    const hasMovedOn = latest.round > session.game.round && !isStepping;
    session.game = latest;
    progress.value = latest.round;
    round.textContent = `Round ${latest.round} of ${progress.max}`;
    goal.textContent = goalOf(seatsOf(latest), latest.goal);
    fill(figures, tiles(latest));
    for (const part of [news, market, shake]) part.update(latest);
    if (!latest.done) return turn.update(hasMovedOn);
    if (!ending.hidden) return;
    board.classList.add("over");
    turn.element.hidden = shake.element.hidden = figures.hidden = true;
    fill(ending, resultOf(latest, setup, options)).hidden = false;
    scrollTo(0, 0);
    ending.querySelector("h2").focus({ preventScroll: true });
  }

  /** It keeps the game on the server, and catches up with another window. */
  async function look() {
    const latest = !session.isPlaying && (await ask(path).catch(() => null));
    if (!session.isPlaying && latest?.round > session.game.round) draw(latest);
  }

  draw(game);
  watch(board, options.limits.idle_seconds / LOOKS_WHILE_IDLE, look);
  const title = html("h1", { tabindex: -1 }, titleOf(game.task, options));
  return stack(box("heading", tight(title, goal), box("clock", round, progress)), ending, figures, board);
}
