// The seat's decision, and playing it for one round or keeping it for several.

import { ask } from "./api.js";
import { button, dropdown, panel, statusLine, tick } from "./controls.js";
import { evaluatorSeat } from "./seats/evaluator.js";
import { funderSeat } from "./seats/funder.js";
import { providerSeat } from "./seats/provider.js";
import { regulatorSeat } from "./seats/regulator.js";
import { fill, html } from "./static/dom.js";

/**
 * Each makes an object with `draw(game)`, `decision(game)` and `hasChoice(game)`. It may also have `settle()`,
 * which forgets a move once it has been played, and `keeping`, which says what keeping one means.
 */
const SEATS = { provider: providerSeat, regulator: regulatorSeat, funder: funderSeat, evaluator: evaluatorSeat };
const SPELLS = [
  { value: "3", label: "3 rounds" },
  { value: "6", label: "6 rounds" },
  { value: "12", label: "12 rounds" },
  { value: "Infinity", label: "the rest" },
];
const PENALTIES = ["intervention", "finding", "exposure"];
const SERIOUS = /\((major|critical),[^()]*\)$/;

/** Why a player who keeps a decision would want to look again, or nothing. */
function reasonToPause(game, seat, hadChoice) {
  const matters = ({ kind, text, provider }) =>
    kind === "shock" ||
    (kind === "incident" && SERIOUS.test(text)) ||
    (PENALTIES.includes(kind) && game.seat.role === "provider" && provider === game.seat.name);
  const story = game.history.at(-1).news.find(matters);
  if (story) return story.text;
  return !hadChoice && seat.hasChoice(game) && "It is your turn to decide.";
}

/** A seat that decides only now and then goes straight to its next turn. */
function roundsToTurn({ now, history, rounds }) {
  if (now.deciding === undefined) return 1;
  return (now.next_turn ?? rounds - 1) - (history.length - 1);
}

export function turnPanel(session) {
  const seat = SEATS[session.game.seat.role](session.game);
  const controls = html("fieldset", { class: "stack tight controls" });
  const status = statusLine();
  let [spell, pauses, isPlaying, mustStop] = [SPELLS[1].value, true, false, false];
  const next = button("", () => play(roundsToTurn(session.game)), { class: "primary large" });
  const keep = button("Keep it for", () => (isPlaying ? (mustStop = true) : play(Number(spell))));

  async function playRound() {
    const { id, game } = session;
    if (game.models.length) status.say("", "Waiting for the language model…");
    await ask("step", { session_id: id, action: seat.decision(game), round: game.history.length - 1 });
    await session.refresh();
    status.clear();
  }

  function setPlaying(on, rounds) {
    controls.disabled = isPlaying = on;
    next.ariaDisabled = String(on); // a button that is disabled outright would lose the focus
    keep.textContent = on && rounds > 1 ? "Stop" : "Keep it for";
  }

  async function play(rounds) {
    if (isPlaying) return;
    mustStop = false;
    setPlaying(true, rounds);
    status.clear();
    try {
      for (let left = rounds; left > 0 && !mustStop && !session.game.done && controls.isConnected; left -= 1) {
        const hadChoice = seat.hasChoice(session.game);
        await playRound();
        const reason = pauses && left > 1 && reasonToPause(session.game, seat, hadChoice);
        if (reason) status.say("warn", `Paused. ${reason}`);
        mustStop ||= Boolean(reason);
      }
      seat.settle?.();
    } catch (error) {
      status.fail(error);
      if (error.code === "wrong_round" || error.code === "episode_over") await session.refresh().catch(status.fail);
    }
    setPlaying(false);
    if (!session.game.done) update();
  }

  function update() {
    const [coming, rounds] = [session.game.history.length, roundsToTurn(session.game)];
    next.textContent = rounds > 1 ? `Play rounds ${coming} to ${coming + rounds - 1}` : `Play round ${coming}`;
    fill(controls, seat.draw(session.game));
  }

  const element = panel(
    "Your decision",
    { class: "turn" },
    controls,
    html(
      "div",
      { class: "stack tight keeping small" },
      tick("Pause when something needs me", pauses, (on) => (pauses = on)),
      html(
        "p",
        { class: "muted" },
        `Several rounds in a row stop at a serious incident, a shock, a fine or your turn. ${seat.keeping ?? ""}`,
      ),
    ),
    html(
      "div",
      { class: "bar" },
      html(
        "div",
        {},
        next,
        keep,
        dropdown(SPELLS, spell, (value) => (spell = value), { "aria-label": "How long to keep it" }),
        status.element,
      ),
    ),
  );
  return { element, update };
}
