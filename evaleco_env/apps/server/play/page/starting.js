// Starting a game. One that this tab has left unfinished is given up only if the person says so.

import { addressOf } from "./address.js";
import { ask, gamePath, internal, isGone } from "./api.js";
import { asked } from "./asked.js";
import { button } from "./controls.js";
import { recall, remember } from "./memory.js";
import { stack, tight } from "./parts.js";
import { html } from "./static/dom.js";
import { titleOf } from "./words.js";

const PREPARING = "Preparing a world of this size. It can take a minute, the first time only.";
const ANSWERS = { resume: "Continue that game", replace: "Replace it", both: "Keep both", "": "Cancel" };

/** A key of `ANSWERS`. */
function askWhichGame(game, options) {
  const which = game.now ? `“${titleOf(game.task, options)}” is at round ${game.round} of ${game.rounds - 1}. ` : "";
  const choice = ([answer, label], place) => button(label, () => dialog.close(answer), { class: !place && "primary" });
  const text = html("p", {}, which, "If you keep both, the browser's history leads back to the older one.");
  const content = stack(
    html("h2", {}, "You have an unfinished game"),
    text,
    tight(Object.entries(ANSWERS).map(choice)),
  );
  const dialog = html("dialog", { class: "panel", "aria-label": "You have an unfinished game" }, content);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.remove() ?? dialog.returnValue)));
}

/** On success the address changes to the game's. `status` explains the wait. */
export async function startGame(setup, options, status) {
  setup = structuredClone(setup); // the form may change during the wait
  const form = asked(setup, options);
  const { problem } = await ask(internal("check"), form);
  if (problem) throw new Error(problem);
  const before = recall("started"); // not the game last shown, which may be a friend's
  const old =
    before &&
    (await status.during(
      "Starting…",
      ask(gamePath(before.id)).catch((error) => error),
    ));
  const answer = old && !old.done && !isGone(old.code) ? await askWhichGame(old, options) : "both";
  if (answer === "resume") location.hash = before.address;
  if (answer === "resume" || !answer) return;
  const starting = ask(internal("games"), { form, replacing: answer === "replace" ? before.id : null });
  const { session_id: id } = await status.during("Starting…", starting, PREPARING);
  remember("started", { id, address: addressOf(setup, id) });
  location.hash = addressOf(setup, id);
}
