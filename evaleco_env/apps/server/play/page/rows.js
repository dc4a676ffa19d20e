// The editable lists of companies and benchmarks. A row is `{ like, ...changes }`: a default entry, and what differs.

import { button, dropdown, field, input, sharingSliders, slider, tick } from "./controls.js";
import { aside, bold, box, fold, row, wide } from "./parts.js";
import { fill, html, swatch } from "./static/dom.js";
import { percent } from "./static/format.js";
import { ranked, SKILLS } from "./static/skills.js";
import { points, SECRECY } from "./words.js";

const ARRIVALS = { start: "From the start", later: "Arrives later", reserve: "In reserve" };
const LONGEST_NAME = 80;

const eyebrow = (text) => html("p", { class: "eyebrow wide" }, text);
const level = (label, value, onInput) => slider({ label, value, write: (each) => points(each, 0) }, onInput);

// An editor has the entry as it stands, `set(key)`, which gives the function that changes that key, and
// `has(key)`: whether the game uses it.

export const COMPANIES = {
  key: "providers",
  kind: "company",
  least: 2,
  added: (defaults) => ({ like: defaults.at(-1).name }),
  hasSlots: true,
  mark: (index, { colours }) => swatch(colours[index % colours.length]),
  summary: ({ capability, open_source }, has) =>
    `Best at ${ranked(capability)[0].skill}${has("open_source") && open_source ? " · open source" : ""}`,
  editor({ capability, cost_advantage, open_source }, set, has) {
    const setSkill = (d) => (value) => set("capability")((capability = capability.with(d, value)));
    return [
      eyebrow("Skills of its AI at the start, out of 100"),
      SKILLS.map((label, d) => level(label, capability[d], setSkill(d))),
      has("cost_advantage") && level("Cost advantage", cost_advantage, set("cost_advantage")),
      has("open_source") && tick("Open source: rivals learn from it", open_source, set("open_source")),
    ];
  },
};

export const BENCHMARKS = {
  key: "benchmarks",
  kind: "benchmark",
  least: 1,
  added: (defaults) => ({ like: defaults[0].name, arrival: "start" }),
  summary: ({ weights, baseline_type, arrival }, has) =>
    `Mostly ${ranked(weights)[0].skill}` +
    (has("arrival") ? ` · ${SECRECY[baseline_type]} · ${ARRIVALS[arrival]}`.toLowerCase() : ""),
  editor({ weights: [...weights], baseline_type, arrival }, set, has) {
    const skills = SKILLS.map((label) => ({ label }));
    return [
      has("baseline_type") && field("Its questions are", dropdown(SECRECY, baseline_type, set("baseline_type"))),
      has("arrival") && field("When it is used", dropdown(ARRIVALS, arrival, set("arrival"))),
      eyebrow("What it really tests"),
      sharingSliders(weights, skills, percent, () => set("weights")(weights)),
    ];
  },
};

export function editableList(list, design, options, onChange) {
  const [defaults, element] = [options[list.key], box("stack rows")];
  const has = (key) => options.editable.includes(key);
  const usualRows = () => defaults.map(({ name }) => ({ like: name }));
  const entryOf = (changes) => ({ place: 0, ...defaults.find(({ name }) => name === changes.like), ...changes });
  const undo = button("Undo all changes", () => replace(undefined), { hidden: !design[list.key] });
  const adder = button(`Add a ${list.kind}`, add);
  let rows = design[list.key] ?? usualRows();

  /** With no rows, the list is the usual one. */
  function store(changed) {
    design[list.key] = changed;
    rows = changed ?? usualRows();
    undo.hidden = !changed;
    onChange();
  }

  function replace(changed, opened) {
    store(changed);
    draw(opened);
    if (opened) element.querySelector("details[open] input").select();
    else adder.focus();
  }

  /** Before the list changes, each row notes its place, so that its seat's player stays with it. */
  const fixSlots = () => rows.map((each, place) => (each.slot ??= place));

  function add() {
    const isTaken = (name) => rows.some((each) => entryOf(each).name === name);
    const added = { name: `New ${list.kind}`, ...list.added(defaults) };
    for (let number = 2; isTaken(added.name); number += 1) added.name = `New ${list.kind} ${number}`;
    if (list.hasSlots) added.slot = Math.max(defaults.length - 1, ...fixSlots()) + 1;
    replace([...rows, added], added);
  }

  function item(changes, open) {
    const index = rows.indexOf(changes);
    const title = (entry) => [bold(list.mark?.(index, options), entry.name), aside(list.summary(entry, has))];
    const set = (key) => (value) => {
      changes[key] = value;
      fill(shown.firstChild, title(entryOf(changes)));
      store(rows);
    };
    const remove = () => {
      if (list.hasSlots) fixSlots();
      replace(rows.toSpliced(index, 1));
    };
    const entry = entryOf(changes);
    const name = field("Name", input("text", set("name"), { value: entry.name, maxlength: LONGEST_NAME }));
    const remover = wide(button(`Remove this ${list.kind}`, remove, { disabled: rows.length <= list.least }));
    const shown = fold(title(entry), box("editor", name, list.editor(entry, set, has), remover), {
      class: "entry",
      open,
    });
    return shown;
  }

  function draw(opened) {
    const [used, reserve] = [[], []];
    for (const each of rows.toSorted((a, b) => entryOf(a).place - entryOf(b).place))
      (has("arrival") && entryOf(each).arrival === "reserve" ? reserve : used).push(item(each, each === opened));
    adder.disabled = rows.length >= options.limits[`max_${list.key}`];
    const more = reserve.length > 0 && fold(`${reserve.length} more in reserve`, reserve);
    return fill(element, box("", used), more, row(adder, undo));
  }

  return draw();
}
