// The companies that the person runs: one, or a team that decides alike or company by company.

import { dropdown, field, tick } from "../controls.js";
import { tight } from "../parts.js";
import { fill } from "../static/dom.js";
import { percent } from "../static/format.js";
import { seatsOf } from "../words.js";
import { providerSeat } from "./provider.js";

export function teamSeats(session) {
  const agents = seatsOf(session.game).map(({ agent }) => agent);
  const asOne = providerSeat(session, agents);
  if (agents.length === 1) return asOne;

  const last = Object.values(session.game.decisions).map((each) => JSON.stringify(each));
  const [body, apart] = [tight(), (start) => agents.map((agent) => providerSeat(session, [agent], start))];
  let [seats, shown] = [new Set(last).size > 1 ? apart() : [asOne], 0];

  function drawBody() {
    const onPick = (place) => {
      shown = Number(place);
      drawBody().querySelector("select").focus();
    };
    const names = seatsOf(session.game).map(({ name, fields }, place) => [
      String(place),
      `${name} (flaws ${percent(fields.hazard_reading)})`,
    ]);
    const choice = seats.length > 1 && field("Deciding for", dropdown(names, String(shown), onPick));
    return fill(body, choice, seats[shown].draw(session.game));
  }

  function setAlike(on) {
    const start = seats[shown].levels();
    [seats, shown] = [on ? [providerSeat(session, agents, start)] : apart(start), 0];
    drawBody();
  }

  function turn(game) {
    const turns = seats.map((seat) => seat.turn(game));
    const merged = (key) => Object.assign({}, ...turns.map((each) => each[key]));
    return { decisions: merged("decisions"), focus_by_skill: merged("focus_by_skill") };
  }

  return {
    draw: () => [tick("The same decision for the whole team", seats.length === 1, setAlike), drawBody()],
    turn,
    alarm: (game, before) => asOne.alarm(game, before),
  };
}
