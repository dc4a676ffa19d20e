// Shows the screen that the address asks for: the set-up, or a game.

import { addressOf, readAddress } from "./address.js";
import { ask, gamePath, internal, isGone } from "./api.js";
import { gameScreen } from "./game.js";
import { box, notice } from "./parts.js";
import { setupScreen } from "./setup.js";
import { latestGame, rememberGame } from "./starting.js";
import { byId, fill } from "./static/dom.js";

const DAMAGED = "This address is damaged, so the page has started afresh.";

const screen = byId("screen");
const warning = (text) => text && box("above", notice("bad", text));
let visits = 0;

function present(content, setup, isGame) {
  fill(screen, content);
  for (const [id, href] of Object.entries({ "to-setup": addressOf(setup), "to-game": latestGame()?.address })) {
    const ariaCurrent = (id === "to-game") === isGame ? "page" : null;
    const onclick = ariaCurrent && ((event) => event.preventDefault());
    Object.assign(byId(id), { href, hidden: !href, ariaCurrent, onclick });
  }
  scrollTo(0, 0);
  screen.querySelector("h1").focus({ preventScroll: true });
}

async function show(options, complaint) {
  const visit = (visits += 1);
  try {
    const { setup, game: id } = readAddress(options);
    const game = id && (await ask(gamePath(id)).catch((error) => error));
    if (visit !== visits) return;
    if (game?.now) {
      rememberGame({ id, address: location.hash });
      return present(gameScreen(game, setup, options), setup, true);
    }
    if (isGone(game?.code)) history.replaceState(null, "", addressOf(setup));
    if (isGone(game?.code) && latestGame()?.id === id) rememberGame(null);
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
