// The seat's decision, and playing it for one round or keeping it for several.

import { ask } from "./api.js";
import { button, dropdown, tick } from "./controls.js";
import { box, muted, panel, statusLine } from "./parts.js";
import { funderSeat } from "./seats/funder.js";
import { evaluatorSeat, regulatorSeat } from "./seats/moves.js";
import { providerSeat } from "./seats/provider.js";
import { fill, html } from "./static/dom.js";

/**
 * Each makes an object with `draw(game)` and `decision(game)`. It may also have its own `hasChoice(game)`, `settle()`,
 * which forgets a move once it has been played, and `keeping`, which says what keeping one means.
 */
const SEATS = { provider: providerSeat, regulator: regulatorSeat, funder: funderSeat, evaluator: evaluatorSeat };
const SPELLS = { 3: "3 rounds", 6: "6 rounds", 12: "12 rounds", Infinity: "the rest" };
const PENALTIES = ["intervention", "finding", "exposure"];
const SERIOUS = /\((major|critical),[^()]*\)$/;

/** Why a player who keeps a decision would want to look again, or nothing. */
function reasonToPause(game, seat, hadChoice) {
  const matters = ({ kind, text, provider }) =>
    kind === "shock" ||
    (kind === "incident" && SERIOUS.test(text)) ||
    (PENALTIES.includes(kind) && game.now.role === "provider" && provider === game.now.name);
  const story = game.news.at(-1).find(matters);
  if (story) return story.text;
  return !hadChoice && seat.hasChoice(game) && "It is your turn to decide.";
}

/** A seat that decides only now and then goes straight to its next turn. */
const roundsToTurn = ({ next_turn, round, rounds }) => (next_turn ?? rounds - 1) - round;

export function turnPanel(session) {
  const seat = { hasChoice: ({ now }) => now.deciding, ...SEATS[session.game.now.role](session.game) };
  const controls = html("fieldset", { class: "stack tight controls" });
  const status = statusLine();
  const spell = dropdown(SPELLS, "6", null, { "aria-label": "How long to keep it" });
  let [pauses, isPlaying, mustStop] = [true, false, false];
  const next = button("", () => play(roundsToTurn(session.game)), { class: "primary large" });
  const keep = button("Keep it for", () => (isPlaying ? (mustStop = true) : play(Number(spell.value))));

  async function playRound() {
    const { game } = session;
    if (game.models.length) status.say("", "Waiting for the language model…");
    await ask("step", { session_id: game.session_id, action: seat.decision(game), round: game.round });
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
    const [coming, rounds] = [session.game.round + 1, roundsToTurn(session.game)];
    next.textContent = rounds > 1 ? `Play rounds ${coming} to ${coming + rounds - 1}` : `Play round ${coming}`;
    fill(controls, seat.draw(session.game));
  }

  const pausing = tick("Pause when something needs me", pauses, (on) => (pauses = on));
  const rule = muted(
    "Several rounds in a row stop at a serious incident, a shock, a fine or your turn. ",
    seat.keeping,
  );
  const bar = box("bar", box("", next, keep, spell, status.element));
  const element = panel("Your decision", [controls, box("stack tight keeping small", pausing, rule), bar], "turn");
  return { element, update };
}
