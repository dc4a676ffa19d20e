// The sides of a comparison. An arm is a set-up with the runs that are drawn for it: many as a band, or one.

import { contrasts, plainName } from "../site/setups.js";

// Darker than any provider's colour, and each with its own dashes and letter.
const LOOKS = [
  { colour: "#332288", dashed: false },
  { colour: "#c2354f", dashed: "7 4" },
  { colour: "#11633a", dashed: "1 4" },
  { colour: "#8a5a00", dashed: "10 4 1 4" },
  { colour: "#a23fb5", dashed: "3 4" },
  { colour: "#1b1f27", dashed: "14 5" },
];
const BAND = [0.1, 0.9];

export const MOST_SEEDS = LOOKS.length;

export const lookOf = (place) => ({ ...LOOKS[place], letter: "ABCDEF"[place] });

/** Seeds are text, since they may not fit a number. */
const bySize = (a, b) => a.length - b.length || a.localeCompare(b);

/** `series` has a list of runs for each set-up. */
export function seedsOf(series) {
  const sets = series.map((runs) => new Set(runs.map((run) => run.seed)));
  const all = [...new Set(sets.flatMap((set) => [...set]))].sort(bySize);
  return { all, shared: all.filter((seed) => sets.every((set) => set.has(seed))) };
}

/** An arm for each set-up, over these seeds. */
export function pooledArms(setups, series, seeds) {
  const [names, wanted] = [contrasts(setups), new Set(seeds)];
  return setups.map((setup, place) => {
    const look = lookOf(place);
    const runs = series[place].filter((run) => wanted.has(run.seed));
    const name = names[place].replace(` as ${setup.focus}`, "").replace(setup.condition, plainName(setup));
    return { ...look, setup, runs, name: names[place], label: `${look.letter} ${name}` };
  });
}

/** An arm for each run with one of these seeds. Among several set-ups the colour is theirs, and the dashes the seed's. */
export function singleArms(setups, series, seeds) {
  const single = (arm, run) => {
    const own = LOOKS[seeds.indexOf(run.seed)];
    const named = { ...arm, runs: [run], name: `${arm.name}, seed ${run.seed}` };
    if (setups.length === 1) return { ...named, ...own, name: `Seed ${run.seed}`, label: `seed ${run.seed}` };
    return seeds.length === 1 ? named : { ...named, dashed: own.dashed, label: `${arm.letter}, seed ${run.seed}` };
  };
  return pooledArms(setups, series, seeds).flatMap((arm) => arm.runs.map((run) => single(arm, run)));
}

/** One run's measure by round: the market's, or that of the provider so named. Empty if it lacks either. */
export function valuesOf(arm, run, measure, provider) {
  if (!provider) return run.market[measure] ?? [];
  return run.providers[measure]?.[arm.setup.providers.findIndex(({ name }) => name === provider)] ?? [];
}

/** A case study's measure belongs only to the runs under its mechanism. */
export const hasMeasure = (arm, measure, provider) => arm.runs.some((run) => measure in (provider ? run.providers : run.market));

/** Between neighbours, as NumPy's percentile does. */
function quantile(sorted, fraction) {
  const place = fraction * (sorted.length - 1);
  const below = sorted[Math.floor(place)];
  return below + (place % 1) * (sorted[Math.ceil(place)] - below);
}

/** The mean and the band of those values that are known. With none, all are NaN. */
export function spreadOf(values) {
  const sorted = Float64Array.from(values.filter(Number.isFinite)).sort();
  const [low, high] = BAND.map((fraction) => quantile(sorted, fraction));
  return { mean: sorted.reduce((total, value) => total + value, 0) / sorted.length, low, high };
}

/** On each seed that two arms share, one's measure less the other's: [seed][round]. */
export function differences(arm, other, measure, provider) {
  const theirs = new Map(other.runs.map((run) => [run.seed, valuesOf(other, run, measure, provider)]));
  const less = (run) => valuesOf(arm, run, measure, provider).map((value, round) => (value ?? NaN) - (theirs.get(run.seed)[round] ?? NaN));
  return arm.runs.filter((run) => theirs.has(run.seed)).map(less);
}

/** The runs that end lowest, in the middle and highest in a measure. */
export function landmarks(arm, measure, provider) {
  const last = (run) => valuesOf(arm, run, measure, provider).at(-1);
  const ranked = arm.runs.filter((run) => Number.isFinite(last(run))).sort((a, b) => last(a) - last(b));
  if (ranked.length < 2) return {};
  const median = ranked.length > 2 ? { median: ranked[(ranked.length - 1) >> 1] } : {};
  return { lowest: ranked[0], ...median, highest: ranked.at(-1) };
}
