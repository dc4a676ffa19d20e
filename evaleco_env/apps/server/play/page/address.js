// The set-up and the open game, in the part of the address after "#". Opening one never starts a game.

const DEFAULT_SEAT = "provider_0";

const isTable = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** `{ setup, game }`: a set-up as the server's `FilledForm` has it, and the id of an open game or null. */
export function readAddress(options) {
  const given = new URLSearchParams(location.hash.slice(1));
  const tableOf = (key) => {
    const value = JSON.parse(given.get(key) ?? "{}");
    if (!isTable(value)) throw new SyntaxError(key);
    return value;
  };
  const setup = {
    task: given.has("world") ? null : (given.get("task") ?? Object.keys(options.tasks)[0]),
    seed: Number(given.get("seed") ?? options.seed),
    design: tableOf("world"),
    seat: given.get("seat") ?? DEFAULT_SEAT,
    players: tableOf("players"),
  };
  const game = given.get("game");
  if (game && !/^\w+$/.test(game)) throw new SyntaxError("game");
  return { setup, game };
}

export function addressOf({ task, seed, design, seat, players }, game) {
  const parts = new URLSearchParams(task ? { task, seed } : { seat, seed, world: JSON.stringify(design) });
  if (!task && Object.keys(players).length) parts.set("players", JSON.stringify(players));
  if (game) parts.set("game", game);
  return `#${parts}`;
}

/** Keep the address up to date without adding to the browser's history. */
export const rememberSetup = (setup) => history.replaceState(null, "", addressOf(setup));
