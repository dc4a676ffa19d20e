// Which set-ups the card page shows, and in what order.

import { html } from "../static/dom.js";
import { field, groupName, select } from "../site/parts.js";
import { bucketsMatter, plainName } from "../site/setups.js";

const partsOf = (setup) => plainName(setup).toLowerCase().split(/\+|__/);

const FAMILIES = { heuristic: "Heuristic", rl: "Trained policy", llm: "Language model", custom: "Other policy" };

/** By key in the address: the filter's label, a set-up's values, and how one is written. */
const FILTERS = {
  game: { label: "Game", of: (setup, condition) => [condition.game], write: String },
  condition: { label: "Condition", of: (setup) => [plainName(setup)], write: String },
  group: { label: "Kind of condition", of: (setup, condition) => condition.groups, write: groupName },
  mode: { label: "Played by", of: (setup) => [setup.mode], write: (mode) => FAMILIES[mode] ?? mode },
  model: { label: "Language model", of: (setup) => [setup.model], write: String },
  bucket: { label: "Folder (bucket)", of: (setup) => [setup.bucket], write: String },
};
const ORDERS = [
  ["", "By condition"],
  ["gap", "Widest score gap"],
  ["leader_share", "Largest leader"],
  ["satisfaction", "Most satisfied"],
  ["mean_welfare", "Highest welfare"],
];

export const NO_FILTERS = { q: "", ...Object.fromEntries(Object.keys(FILTERS).map((key) => [key, ""])) };

/** Whether a word of the text begins so: "eu" is not in "heuristic". */
const startOf = (word) => new RegExp(`(?<![\\p{L}\\p{N}])${word.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&")}`, "iu");

/** The words of a search. One that is a seed or a condition of the site means that alone. */
function searchOf(index, query) {
  const all = query.toLowerCase().split(/\s+/).filter(Boolean);
  const isSeed = (word) => index.setups.some((setup) => setup.runs.some((run) => run.seed === word));
  const isCondition = (word) => index.setups.some((setup) => partsOf(setup).includes(word));
  const texts = all.filter((word) => !isSeed(word) && !isCondition(word)).map(startOf);
  return { seeds: all.filter(isSeed), conditions: all.filter(isCondition), texts };
}

/** Any other word has to be in the set-up's description, or else in the run's path or fault. */
function matchingRuns(setup, condition, { seeds, conditions, texts }) {
  if (!conditions.every((name) => partsOf(setup).includes(name))) return [];
  const names = [setup.variant, condition.game, setup.players, setup.bucket, setup.world_file, ...setup.providers.map(({ name }) => name)];
  const about = [...names, condition.description, ...setup.differences].join(" ");
  const unmet = texts.filter((word) => !word.test(about));
  const meets = (run, word) => word.test(`${run.path} ${run.fault ?? ""}`);
  return setup.runs.filter((run) => seeds.every((seed) => run.seed === seed) && unmet.every((word) => meets(run, word)));
}

/** The cards that pass the filters: [{condition, rows: [{setup, runs}]}]. */
export function matchingCards(index, state) {
  const cards = new Map(index.conditions.map((condition) => [condition.name, { condition, rows: [] }]));
  const search = searchOf(index, state.q);
  for (const setup of index.setups) {
    const { condition, rows } = cards.get(setup.condition);
    const passes = ([key, filter]) => !state[key] || filter.of(setup, condition).includes(state[key]);
    const runs = Object.entries(FILTERS).every(passes) ? matchingRuns(setup, condition, search) : [];
    if (runs.length) rows.push({ setup, runs });
  }
  const found = [...cards.values()].filter((card) => card.rows.length);
  if (!state.sort) return found;
  const figure = (row) => row.setup.last?.[state.sort] ?? -Number.MAX_VALUE;
  for (const card of found) card.rows.sort((a, b) => figure(b) - figure(a));
  return found.sort((a, b) => figure(b.rows[0]) - figure(a.rows[0]));
}

/** The search box, and a menu for each filter that would make a difference. */
export function filterControls(index, state, change) {
  const conditions = new Map(index.conditions.map((condition) => [condition.name, condition]));
  const menu = ([key, { label, of, write }]) => {
    const values = new Set(index.setups.flatMap((setup) => of(setup, conditions.get(setup.condition))));
    if ((values.size < 2 || (key === "bucket" && !bucketsMatter(index.setups))) && !state[key]) return null;
    const options = [...values.add(state[key])].filter(Boolean).map((value) => [value, write(value)]);
    return field(label, select(key, [["", "All"], ...options], state[key], (value) => change({ [key]: value })));
  };
  const orders = ORDERS.filter(([key]) => !key || index.measures.market.some((each) => each.key === key));
  const search = html("input", {
    id: "q",
    type: "search",
    value: state.q,
    placeholder: "Condition, policy, provider, seed or path",
    "aria-keyshortcuts": "/",
    oninput: (event) => change({ q: event.target.value }),
  });
  return [
    field("Search", search),
    Object.entries(FILTERS).map(menu),
    field("Order", select("sort", orders, state.sort, (sort) => change({ sort }))),
  ];
}
