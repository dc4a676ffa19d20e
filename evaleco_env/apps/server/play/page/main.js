// Shows the screen that the address asks for: the set-up, or a game.

import { addressOf, readAddress } from "./address.js";
import { ask, gamePath, internal, isGone } from "./api.js";
import { gameScreen } from "./game.js";
import { recall, remember } from "./memory.js";
import { box, notice } from "./parts.js";
import { setupScreen } from "./setup.js";
import { byId, fill } from "./static/dom.js";

const DAMAGED = "This address is damaged, so the page has started afresh.";
const BUSY = "Your game is still playing a round, perhaps with a slow language model. It opens when that is done.";
const PATIENCE = 1000; // milliseconds before a wait is explained

const screen = byId("screen");
const warning = (text, ...more) => text && box("above", notice("bad", text, more));
let visits = 0;

function present(content, setup, isGame) {
  fill(screen, content);
  const links = { "to-setup": recall("draft") ?? addressOf(setup), "to-game": recall("shown")?.address };
  for (const [id, href] of Object.entries(links)) {
    const ariaCurrent = (id === "to-game") === isGame ? "page" : null;
    const onclick = ariaCurrent && ((event) => event.preventDefault());
    Object.assign(byId(id), { href, hidden: !href, ariaCurrent, onclick });
  }
  scrollTo(0, 0);
  screen.querySelector("h1").focus({ preventScroll: true });
}

/** The game, or the error that stands in its place. */
async function fetchGame(id, isWanted) {
  const timer = setTimeout(() => isWanted() && fill(screen, notice("warn", BUSY)), PATIENCE);
  let game;
  do game = await ask(gamePath(id)).catch((error) => error);
  while (game.code === "busy" && isWanted());
  clearTimeout(timer);
  return game;
}

async function show(options, complaint) {
  const visit = (visits += 1);
  try {
    const { setup, game: id } = readAddress(options);
    const game = id && (await fetchGame(id, () => visit === visits));
    if (visit !== visits) return;
    if (game?.now) {
      remember("shown", { id, address: location.hash });
      return present(gameScreen(game, setup, options), setup, true);
    }
    if (game && !isGone(game.code)) return fill(screen, warning(game.message, " Reload to open your game."));
    if (game) history.replaceState(null, "", addressOf(setup));
    for (const key of ["shown", "started"]) if (game && recall(key)?.id === id) remember(key, null);
    present([warning(game?.message ?? complaint), setupScreen(setup, options)], setup, false);
  } catch (error) {
    if (complaint) throw error;
    history.replaceState(null, "", location.pathname);
    await show(options, DAMAGED);
  }
}

const options = await ask(internal("options")).catch((error) => void fill(screen, warning(error.message)));
if (options) {
  addEventListener("hashchange", () => show(options));
  await show(options);
}
