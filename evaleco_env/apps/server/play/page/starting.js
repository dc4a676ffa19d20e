// Starting a game, and giving up the one that this window started before.

import { addressOf } from "./address.js";
import { ask, internal } from "./api.js";
import { html } from "./static/dom.js";

const [SHOWN, STARTED] = ["evaleco game shown", "evaleco game started"];
const SECOND = 1000;
const PATIENCE = 3; // seconds before a wait is explained

/** What this window remembers. It outlasts a reload, unless the browser forbids that. */
const memory = (() => {
  try {
    return sessionStorage;
  } catch {
    return {};
  }
})();

/** `{ id, address }` of the game last shown, or null. */
export const latestGame = () => JSON.parse(memory[SHOWN] ?? null);

export const rememberGame = (game) => (memory[SHOWN] = JSON.stringify(game));

function explainWait(status, compiles) {
  const began = performance.now();
  const clock = html("span", { "aria-hidden": "true" });
  const explain = () =>
    status.say("warn", "Preparing a world of this size. It takes a minute or two, the first time only. ", clock);
  if (compiles) explain();
  else status.say("", "Starting…");
  return setInterval(() => {
    const seconds = Math.round((performance.now() - began) / SECOND);
    clock.textContent = `(${seconds} s)`;
    if (seconds >= PATIENCE && !clock.isConnected) explain();
  }, SECOND);
}

/** On success the address changes to the new game's. `status` explains the wait. */
export async function startGame(setup, status) {
  const asked = structuredClone(setup); // the form may change during the wait
  const { problem, reset, compiles } = await ask(internal("check"), asked);
  if (problem) throw new Error(problem);
  const timer = explainWait(status, compiles);
  // It does not replace the game last shown, which may be a friend's.
  const starting = ask(internal("games"), { reset, replacing: memory[STARTED] });
  memory[STARTED] = (await starting.finally(() => clearInterval(timer))).session_id;
  location.hash = addressOf(asked, memory[STARTED]);
}
