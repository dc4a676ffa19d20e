// Starting a game, and giving up the one that this window had open.

import { addressOf } from "./address.js";
import { ask } from "./api.js";
import { html } from "./static/dom.js";

const OPEN_GAME = "evaleco open game";
const SECOND = 1000;
const PATIENCE = 3; // seconds before a wait is explained

/** `{ id, address }` of this window's latest game, or null. It outlasts a reload. */
export const latestGame = () => JSON.parse(sessionStorage.getItem(OPEN_GAME));

export const rememberGame = (id, address) => sessionStorage.setItem(OPEN_GAME, JSON.stringify({ id, address }));

export const forgetGame = () => sessionStorage.removeItem(OPEN_GAME);

function explainWait(status, compiles) {
  const began = performance.now();
  const clock = html("span", { "aria-hidden": "true" });
  const explain = () => status.say("warn", "Preparing a world of this size. It takes a minute or two, the first time only. ", clock);
  if (compiles) explain();
  else status.say("", "Starting…");
  return setInterval(() => {
    const seconds = Math.round((performance.now() - began) / SECOND);
    clock.textContent = `(${seconds} s)`;
    if (seconds >= PATIENCE && !clock.isConnected) explain();
  }, SECOND);
}

/** On success the address changes to the new game's. A failure is shown in `status`. */
export async function startGame(setup, status) {
  const asked = structuredClone(setup); // the form may change during the wait
  let timer;
  try {
    const { problem, reset, compiles } = await ask("play/check", asked);
    if (problem) throw new Error(problem);
    timer = explainWait(status, compiles);
    const { session_id: id } = await ask("reset", reset);
    const before = latestGame();
    if (before) await ask("play/leave", { session_id: before.id });
    location.hash = addressOf(asked, id);
  } catch (error) {
    status.fail(error);
  } finally {
    clearInterval(timer);
  }
}
