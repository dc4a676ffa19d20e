// Naming set-ups, and finding the comparisons that are worth making.

export const MOST_COMPARED = 6;
const SEEDS_AT_FIRST = 5;

/** The runs that count in means and bands. */
export const counted = (setup) => setup.runs.filter((run) => !run.fault);

export const canCompare = (setup) => setup.last !== null;

const MOST_TOLD = 2;

const worldOf = (setup) => setup.changes.join(", ");

/** How its world differs from its condition: its file's name, then what it does not share with all of `others`. */
export function differencesOf(setup, others = []) {
  const isShared = (told) => others.length > 0 && others.every((other) => other.differences.includes(told));
  const own = setup.differences.filter((told) => !isShared(told));
  return [setup.world_file, ...own, ...setup.differences.filter(isShared)].filter(Boolean);
}

const inBrief = (told) => told.slice(0, MOST_TOLD).join(", ") + (told.length > MOST_TOLD ? ", …" : "");

/** Each set-up named by what sets it apart from the others, in as few words as do that. */
export function contrasts(setups) {
  const differs = (part) => new Set(setups.map(part)).size > 1;
  const isLike = (a, b) => a.condition === b.condition && a.players === b.players;
  const unlike = (setup, others) => setup.differences.filter((told) => !others.every((other) => other.differences.includes(told)));
  const named = (parts) => setups.map((setup) => parts.map((part) => part(setup)).filter(Boolean).join(" · ") || "default");
  const brief = (setup) => setup.world_file || inBrief(unlike(setup, setups));
  const parts = [(setup) => setup.condition, (setup) => setup.players, brief].filter(differs);
  if (!parts.length && setups.length === 1) return [setups[0].condition];
  const twins = (setup) => setups.filter((other) => isLike(setup, other) && brief(other) === brief(setup));
  for (const more of [(setup) => inBrief(unlike(setup, twins(setup))), (setup) => setup.bucket, worldOf]) {
    if (new Set(named(parts)).size < setups.length && differs(more)) parts.push(more);
  }
  return named(parts);
}

/** Its condition, without its game. */
export const plainName = (setup) => setup.condition.replace(` (${setup.game})`, "");

export const fullName = (setup) =>
  [setup.condition, setup.players, setup.world_file || inBrief(setup.differences)].filter(Boolean).join(" · ");

/** Whether buckets tell any set-ups apart. Each game's examples have their own. */
export const bucketsMatter = (all) =>
  new Set(all.map((setup) => `${setup.game} ${setup.bucket}`)).size > new Set(all.map((setup) => setup.game)).size;

/** `first`, and then one set-up for each other value of `varied` that agrees with it in `held`. */
function varying(all, first, varied, held) {
  const found = new Map([[first[varied], first]]);
  const alike = all.filter((setup) => canCompare(setup) && setup.game === first.game && setup[held] === first[held] && worldOf(setup) === worldOf(first));
  for (const setup of [...alike.filter((each) => each.bucket === first.bucket), ...alike]) {
    if (!found.has(setup[varied])) found.set(setup[varied], setup);
  }
  return [...found.values()].slice(0, MOST_COMPARED);
}

const idsOf = (setups) => setups.map((setup) => setup.id);

/** For each way to compare, the compare page's state that starts from one set-up; null if there is no other side. */
export const ACROSS = {
  seeds(all, first) {
    const seeds = counted(first).slice(0, SEEDS_AT_FIRST).map((run) => run.seed);
    return seeds.length > 1 ? { setups: [first.id], view: "runs", seeds } : null;
  },
  conditions(all, first) {
    const setups = varying(all, first, "condition", "players");
    return setups.length > 1 ? { setups: idsOf(setups) } : null;
  },
  policies(all, first) {
    const setups = varying(all, first, "players", "condition");
    return setups.length > 1 ? { setups: idsOf(setups), provider: focusOf(setups) } : null;
  },
};

/** The provider whose policy is what changes, if there is just one. */
export function focusOf(setups) {
  const seats = new Set(setups.map((setup) => setup.focus).filter(Boolean));
  return seats.size === 1 && new Set(setups.map((setup) => setup.players)).size > 1 ? [...seats][0] : "";
}

/** The first comparison of this kind that the site allows. */
export function firstComparison(all, kind) {
  const sizes = new Set(all.map((setup) => ({ conditions: setup.condition, policies: setup.players })[kind]));
  if (kind !== "seeds" && sizes.size < 2) return null;
  for (const setup of all.filter(canCompare)) {
    const state = ACROSS[kind](all, setup);
    if (state) return state;
  }
  return null;
}
