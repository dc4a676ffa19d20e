// The controls that say what is compared.

import { html } from "../static/dom.js";
import { count, words } from "../static/format.js";
import { toggled } from "../site/address.js";
import { differenceBadges, field, select } from "../site/parts.js";
import { ACROSS, MOST_COMPARED, bucketsMatter, canCompare, contrasts, counted, differencesOf, fullName } from "../site/setups.js";
import { MOST_SEEDS, lookOf } from "./arms.js";

const MOST_SEED_CHIPS = 24;

const pressable = (id, text, isPressed, onclick, more = {}) =>
  html("button", { id, type: "button", "aria-pressed": String(isPressed), onclick, ...more }, text);

/** Its menu starts empty, so that a second click adds nothing more. */
function adder(name, label, options, onAdd) {
  const menu = select(`other-${name}`, [["", "Choose…"], ...options], "", () => {});
  const onclick = () => (menu.value ? onAdd(menu.value) : menu.focus());
  return html("div", { class: "adder" }, field(label, menu), html("button", { id: `add-${name}`, type: "button", onclick }, "Add"));
}

/** What a comparison varies: "seeds", "conditions", "policies", or "set-ups" if that is mixed. */
export function variedIn(setups) {
  if (setups.length === 1) return "seeds";
  const [conditions, policies] = ["condition", "players"].map((key) => new Set(setups.map((setup) => setup[key])).size > 1);
  if (conditions === policies) return "set-ups";
  return conditions ? "conditions" : "policies";
}

/** A button for each way to compare, starting from the first set-up. */
export function acrossButtons(index, setups, restart) {
  const button = ([kind, stateOf]) => {
    const state = stateOf(index.setups, setups[0]);
    const more = state ? {} : { disabled: true, title: `There are no other ${kind} like ${fullName(setups[0])}` };
    return pressable(`across-${kind}`, words(kind), variedIn(setups) === kind, () => restart(state), more);
  };
  return [html("span", { class: "muted small" }, "Vary"), Object.entries(ACROSS).map(button)];
}

function setupList({ index, setups, state, change }) {
  const showsBuckets = bucketsMatter(index.setups);
  const detail = (setup) => [showsBuckets && setup.bucket, count(counted(setup).length, "run")].filter(Boolean);
  const item = (setup, place) => {
    const look = lookOf(place);
    const remove = {
      type: "button",
      class: "quiet",
      "aria-label": `Remove ${fullName(setup)}`,
      onclick: (event) => event.detail < 2 && change({ setups: toggled(state.setups, setup.id) }), // the next row moves up
    };
    const told = html("div", { class: "chips" }, differenceBadges(differencesOf(setup, setups.filter((other) => other !== setup))));
    return html(
      "li",
      {},
      html("span", { class: "letter", style: { background: look.colour } }, look.letter),
      html("div", {}, html("b", {}, setup.condition), html("p", {}, setup.players), told, html("p", { class: "muted" }, detail(setup).join(" · "))),
      setups.length > 1 && html("button", remove, "×"),
    );
  };
  const others = index.setups.filter((setup) => canCompare(setup) && !setups.includes(setup));
  const named = others.map(fullName);
  const options = others.map((setup, place) => {
    const twins = others.filter((_, at) => named[at] === named[place]);
    const more = twins.length > 1 && setup.changes.length > 0 && contrasts(twins)[twins.indexOf(setup)];
    return [setup.id, [named[place], more, ...detail(setup)].filter(Boolean).join(" · ")];
  });
  return [
    html("ul", { id: "chosen" }, setups.map(item)),
    others.length > 0 &&
      setups.length < MOST_COMPARED &&
      adder("setup", "Another set-up", options, (id) => change({ setups: [...state.setups, id] })),
  ];
}

function seedPicker({ seeds, chosenSeeds, change }) {
  const isFull = chosenSeeds.length >= MOST_SEEDS;
  const toggle = (seed) => change({ seeds: toggled(chosenSeeds, seed) });
  const chip = (seed) => {
    const isChosen = chosenSeeds.includes(seed);
    const disabled = isChosen ? chosenSeeds.length === 1 : isFull;
    return pressable(`seed-${seed}`, seed, isChosen, () => toggle(seed), { class: "chip", disabled });
  };
  const listed = seeds.all.filter((seed, place) => place < MOST_SEED_CHIPS || chosenSeeds.includes(seed));
  const caption = html("span", { class: "muted" }, "Seeds");
  const rest = seeds.all.filter((seed) => !listed.includes(seed));
  return [
    html("div", { class: "chips", role: "group", "aria-label": `Seeds, at most ${MOST_SEEDS}` }, caption, listed.map(chip)),
    rest.length > 0 && !isFull && adder("seed", "Another seed", rest.map((seed) => [seed, seed]), toggle),
  ];
}

function sharedSwitch({ seeds, state, change }) {
  if (!seeds.shared.length || seeds.shared.length === seeds.all.length) return null;
  const onchange = (event) => change({ pool: event.target.checked ? "shared" : "all" });
  const tick = html("input", { id: "pool", type: "checkbox", checked: state.pool !== "all", onchange });
  return html("label", { class: "tick small" }, tick, `Only the ${count(seeds.shared.length, "seed")} that all share`);
}

function relativeSwitch({ setups, seeds, state, change }) {
  if (setups.length < 2 || !seeds.shared.length) return null;
  const onchange = (event) => change({ scale: event.target.checked ? "difference" : "level" });
  const tick = html("input", { id: "scale", type: "checkbox", checked: state.scale === "difference", onchange });
  return html("label", { class: "tick small" }, tick, "Difference from A, seed by seed");
}

/** `view` is {index, setups, providers, seeds, chosenSeeds, state, change}. */
export function choices(view) {
  const { providers, state, change } = view;
  const showsRuns = state.view === "runs";
  const subjects = [["", "The whole market"], ...providers.map((name) => [name, name])];
  return [
    setupList(view),
    field("Look at", select("provider", subjects, state.provider, (provider) => change({ provider }))),
    html(
      "div",
      { class: "switch", role: "group", "aria-label": "Draw" },
      pressable("view-bands", "Means", !showsRuns, () => change({ view: "bands", seeds: [] })),
      pressable("view-runs", "Single runs", showsRuns, () => change({ view: "runs" })),
    ),
    showsRuns ? seedPicker(view) : [relativeSwitch(view), sharedSwitch(view)],
  ];
}
