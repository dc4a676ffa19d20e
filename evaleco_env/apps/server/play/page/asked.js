// From the set-up as the form keeps it to the server's `FilledForm`.
//
// The form keeps all that was ever entered, so that no choice loses another: rules and keys of the other game, a
// persona in a seat that no model plays, the player of a company that was removed.

import { DEFAULT_SEAT } from "./address.js";

export const HEURISTIC = "heuristic";

const only = (table, keep) => Object.fromEntries(Object.entries(table).filter(([key, value]) => keep(key, value)));

/** The words and the default world of the game that a design is for. */
export const gameOf = (design, { games }) => games[design.game] ?? Object.values(games)[0];

/** The key in the set-up of one of the world's agents. A company keeps its `slot` when others come and go. */
export function keyOf(agent, { providers }) {
  const [role, place] = agent.split("_");
  return role === "provider" ? `provider_${providers?.[place]?.slot ?? place}` : agent;
}

export function asked({ task, seed, design, seat, players }, options) {
  if (task) return { task, seed };
  const { rules, editable, providers: usual } = gameOf(design, options);
  const rows = (list) => list?.map((row) => only(row, (key) => ["like", "name", ...editable].includes(key)));
  const places = (design.providers ?? usual).map((_, place) => `provider_${place}`);
  const agentOf = (key) => (key.startsWith("provider") ? places.find((agent) => keyOf(agent, design) === key) : key);
  const seated = Object.entries(players)
    .filter(([key, { policy }]) => agentOf(key) && policy !== HEURISTIC)
    .map(([key, player]) => [agentOf(key), player.policy.startsWith("llm") ? player : { policy: player.policy }]);
  return {
    seed,
    design: {
      ...design,
      rules: only(design.rules ?? {}, (key, value) => rules[key]?.options[value]),
      providers: rows(design.providers),
      benchmarks: rows(design.benchmarks),
    },
    seat: agentOf(seat) ?? DEFAULT_SEAT,
    players: Object.fromEntries(seated),
  };
}
