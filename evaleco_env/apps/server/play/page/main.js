// Shows the screen that the address asks for: the set-up, or a game.

import { addressOf, readAddress } from "./address.js";
import { ask, gamePath, internal } from "./api.js";
import { gameScreen } from "./game.js";
import { setupScreen } from "./setup.js";
import { latestGame, rememberGame } from "./starting.js";
import { byId, fill, html } from "./static/dom.js";

const DAMAGED = "This address is damaged, so the page has started afresh.";
const GONE = ["unknown_id", "expired_id"];

const screen = byId("screen");
const warning = (text) => html("p", { class: "notice bad above", role: "alert" }, text);
let visits = 0;

function present(content, setup, game) {
  fill(screen, content);
  const links = { "to-setup": addressOf(setup), "to-game": latestGame()?.address };
  for (const [id, href] of Object.entries(links)) {
    const link = Object.assign(byId(id), {
      href,
      hidden: !href,
      ariaCurrent: (id === "to-game") === Boolean(game) ? "page" : null,
    });
    link.onclick = link.ariaCurrent && ((event) => event.preventDefault());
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
    if (game instanceof Error) {
      if (GONE.includes(game.code)) history.replaceState(null, "", addressOf(setup));
      if (GONE.includes(game.code) && latestGame()?.id === id) rememberGame(null);
      present([warning(game.message), setupScreen(setup, options)], setup);
    } else if (game) {
      rememberGame({ id, address: location.hash });
      present(gameScreen({ id, game, setup, options }), setup, game);
    } else {
      present([complaint && warning(complaint), setupScreen(setup, options)], setup);
    }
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
