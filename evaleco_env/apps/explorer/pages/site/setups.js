// Naming set-ups, and finding the comparisons that are worth making.

export const MOST_COMPARED = 6;
const SEEDS_AT_FIRST = 5;

/** The runs that count in means and bands. */
export const counted = (setup) => setup.runs.filter((run) => !run.fault);

export const canCompare = (setup) => setup.last !== null;

const worldOf = (setup) => setup.changes.join(", ");

/** Each set-up named by what sets it apart from the others. */
export function contrasts(setups) {
  const parts = [(setup) => setup.condition, (setup) => setup.players, worldOf, (setup) => setup.bucket];
  const differs = (part) => new Set(setups.map(part)).size > 1;
  const named = (chosen) => setups.map((setup) => chosen.map((part) => part(setup)).filter(Boolean).join(" · ") || "default");
  const telling = parts.slice(0, -1).filter(differs);
  const names = named(telling.length ? telling : parts.slice(0, 1));
  return new Set(names).size === names.length ? names : named([...telling, parts.at(-1)]);
}

export const fullName = (setup) => [setup.condition, setup.players, worldOf(setup)].filter(Boolean).join(" · ");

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
