// The seat's decision, and playing it for one round or keeping it for several.

import { button, dropdown, tick, workButton } from "./controls.js";
import { box, muted, panel, statusLine } from "./parts.js";
import { funderSeat } from "./seats/funder.js";
import { evaluatorSeat, regulatorSeat } from "./seats/moves.js";
import { teamSeats } from "./seats/team.js";
import { fill, html } from "./static/dom.js";

/**
 * Each makes an object, from the game as last played, with `draw(game)` and `turn(game)`, which gives the body of a
 * step. It may also have `keep(game)`, called as several rounds begin; `alarm(game, before)`, its own reason to pause;
 * `settle()`, which forgets a move once it has been played; and `keeping`, which says what keeping one means.
 */
const SEATS = { provider: teamSeats, regulator: regulatorSeat, funder: funderSeat, evaluator: evaluatorSeat };
const SPELLS = { 3: "3 rounds", 6: "6 rounds", 12: "12 rounds", Infinity: "the rest" };
const MODEL_FAULTS = ["model_failed", "budget_spent"];
const MOVED_ON = "This game has moved on in another window. The page now shows that window's last decision.";

/** A seat that decides only now and then goes straight to its next turn. */
const roundsToTurn = ({ next_turn, round, rounds }) => (next_turn ?? rounds - 1) - round;

export function turnPanel(session) {
  const newSeat = () => SEATS[session.game.now.role](session);
  const controls = html("fieldset", { class: "stack tight controls" });
  const status = statusLine();
  const spell = dropdown(SPELLS, "6", null, { "aria-label": "How long to keep it" });
  let [seat, pauses, mustStop] = [newSeat(), true, false];
  const next = button("", () => play(roundsToTurn(session.game)), { class: "primary large" });
  const keep = button("Keep it for", (event) => (session.isPlaying ? stop(event) : play(Number(spell.value))));

  function stop({ detail: clicks }) {
    if (clicks > 1) return;
    mustStop = true;
    keep.textContent = "Stopping…";
  }

  async function playRound() {
    const { game } = session;
    const playing = session.step({ round: game.round, ...seat.turn(game) });
    const asksModels = game.models.some(({ reads_in }) => reads_in === game.round + 1);
    await (asksModels ? status.during(`Waiting for the language model in round ${game.round + 1}…`, playing) : playing);
  }

  function setPlaying(on, rounds) {
    controls.disabled = session.isPlaying = on;
    next.ariaDisabled = String(on); // a button that is disabled outright would lose the focus
    keep.ariaDisabled = String(on && rounds === 1);
    keep.textContent = on && rounds > 1 ? "Stop" : "Keep it for";
  }

  function reasonToPause(game, before) {
    const isTurn = game.now.deciding && !before.now.deciding;
    const story = game.news.at(-1).find(({ urgent }) => urgent);
    return (isTurn && "It is your turn to decide.") || story?.text || seat.alarm?.(game, before);
  }

  async function play(rounds) {
    if (session.isPlaying) return;
    let [left, reason] = [rounds];
    mustStop = false;
    setPlaying(true, rounds);
    status.clear();
    seat.keep?.(session.game);
    try {
      while (left > 0 && !reason && !mustStop && !session.game.done && controls.isConnected) {
        const before = session.game;
        await playRound();
        left -= 1;
        reason = pauses && left > 0 && reasonToPause(session.game, before);
      }
      if (reason) status.say("warn", `Paused. ${reason}`);
      else if (left > 0) status.say("", `Stopped after round ${session.game.round}.`);
      else seat.settle?.();
    } catch (error) {
      await recover(error);
    }
    setPlaying(false);
    if (!session.game.done) update();
  }

  async function recover(error) {
    const goOn = () => session.change("without_models").then(status.clear);
    const way = MODEL_FAULTS.includes(error.code) && workButton("Let the heuristic take over", goOn, status);
    status.say("bad", error.message, " ", way);
    if (error.code === "wrong_round") await session.refresh().catch(status.fail);
  }

  function update(hasMovedOn) {
    const { game } = session;
    if (hasMovedOn) seat = newSeat();
    if (hasMovedOn) status.say("warn", session.isPlaying ? `Nothing was played. ${MOVED_ON}` : MOVED_ON);
    const [coming, rounds] = [game.round + 1, roundsToTurn(game)];
    next.textContent = rounds > 1 ? `Play to round ${game.round + rounds}` : `Play round ${coming}`;
    fill(controls, seat.draw(game));
  }

  const pausing = tick("Pause when something needs me", pauses, (on) => (pauses = on));
  const rule = muted("Such as a serious incident, a shock, a fine or your turn. ", seat.keeping);
  const bar = box("bar", box("", next, keep, spell, status.element));
  const element = panel("Your decision", [controls, box("stack tight keeping small", pausing, rule), bar], "turn");
  return { element, update };
}
