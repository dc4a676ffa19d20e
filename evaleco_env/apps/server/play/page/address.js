// The set-up and the open game, in the part of the address after "#". Opening one never starts a game.

export const DEFAULT_SEAT = "provider_0";

const isTable = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** `{ setup, game }`: a set-up as the form keeps it, and the id of an open game or null. */
export function readAddress(options) {
  const given = new URLSearchParams(location.hash.slice(1));
  const tableOf = (key) => {
    const value = JSON.parse(given.get(key) ?? "{}", (_, each) => each ?? undefined); // an emptied number is null
    if (!isTable(value)) throw new SyntaxError(key);
    return value;
  };
  const seed = Number(given.get("seed") ?? NaN);
  const task = given.get("task") ?? (given.has("world") ? null : options.first_task);
  const setup = {
    task,
    seed: Number.isNaN(seed) ? (options.tasks[task]?.seeds?.[0] ?? options.seed) : seed,
    design: tableOf("world"),
    seat: given.get("seat") ?? DEFAULT_SEAT,
    players: tableOf("players"),
  };
  const game = given.get("game");
  if (game && !/^\w+$/.test(game)) throw new SyntaxError("game");
  return { setup, game };
}

/** A world in the making stays in it while a task is chosen. */
export function addressOf({ task, seed, design, seat, players }, game) {
  const parts = new URLSearchParams(task ? { task, seed } : { seed });
  if (seat !== DEFAULT_SEAT) parts.set("seat", seat);
  if (!task || Object.keys(design).length) parts.set("world", JSON.stringify(design));
  if (Object.keys(players).length) parts.set("players", JSON.stringify(players));
  if (game) parts.set("game", game);
  return `#${parts}`;
}
