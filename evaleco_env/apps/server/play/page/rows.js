// The editable lists of companies and benchmarks. A row is `{ like, ...changes }`: a default entry, and what differs.

import { button, dropdown, field, sharingSliders, slider, textBox, tick } from "./controls.js";
import { fill, html, swatch } from "./static/dom.js";
import { percent } from "./static/format.js";
import { points, SECRECY, SKILLS } from "./words.js";

const ARRIVALS = { start: "From the start", later: "Arrives later", reserve: "In reserve" };
const LONGEST_NAME = 80;
const UNIT = [0, 1];

const optionsOf = (labels, keys = Object.keys(labels)) => keys.map((value) => ({ value, label: labels[value] }));
const wholePoints = (value) => points(value, 0);

function strongest(levels) {
  const best = Math.max(...levels);
  return SKILLS[levels.indexOf(best)].toLowerCase();
}

const COMPANIES = {
  key: "providers",
  kind: "company",
  least: 2,
  added: (defaults) => ({ like: defaults.at(-1).name }),
  summary: (entry) => `Best at ${strongest(entry.capability)}${entry.open_source ? " · open source" : ""}`,
  editor: (entry, change) => [
    html("p", { class: "eyebrow wide" }, "Skills of its AI at the start, out of 100"),
    SKILLS.map((label, skill) => {
      const onInput = (level) => change({ capability: entry().capability.with(skill, level) });
      return slider({ label, value: entry().capability[skill], range: UNIT, write: wholePoints, onInput }).element;
    }),
    slider({
      label: "Cheapness",
      value: entry().cost_advantage,
      range: UNIT,
      write: wholePoints,
      onInput: (level) => change({ cost_advantage: level }),
    }).element,
    tick("Open source: rivals learn from it", entry().open_source, (on) => change({ open_source: on })),
  ],
};

const BENCHMARKS = {
  key: "benchmarks",
  kind: "benchmark",
  least: 1,
  added: (defaults) => ({ like: defaults[0].name, arrival: "start" }),
  rank: (entry) => entry.place,
  summary: (entry) =>
    `Mostly ${strongest(entry.weights)} · ${SECRECY[entry.baseline_type].toLowerCase()} · ${ARRIVALS[entry.arrival].toLowerCase()}`,
  isAside: (entry) => entry.arrival === "reserve",
  editor: (entry, change) => {
    const weights = [...entry().weights];
    const skills = SKILLS.map((label, key) => ({ key, label, range: UNIT }));
    const kinds = optionsOf(SECRECY, ["public", "partial", "private"]);
    return [
      field(
        "Its questions are",
        dropdown(kinds, entry().baseline_type, (value) => change({ baseline_type: value })),
      ),
      field(
        "When it is used",
        dropdown(optionsOf(ARRIVALS), entry().arrival, (value) => change({ arrival: value })),
      ),
      html("p", { class: "eyebrow wide" }, "What it really tests"),
      sharingSliders(weights, skills, percent, () => change({ weights: [...weights] })).elements,
    ];
  },
};

function unusedName(kind, names) {
  for (let number = 1; ; number += 1) {
    const name = `New ${kind}${number > 1 ? ` ${number}` : ""}`;
    if (!names.includes(name)) return name;
  }
}

function editableList(list, { design, options, colours, onChange, onRemove }) {
  const defaults = options[list.key];
  const usualRows = () => defaults.map(({ name }) => ({ like: name }));
  let rows = design[list.key] ?? usualRows();
  const entryOf = (row) => ({ ...defaults.find(({ name }) => name === row.like), ...row });
  const element = html("div", { class: "stack rows" });
  const changed = () => {
    design[list.key] = rows;
    undo.hidden = false;
    onChange();
  };
  const undo = button("Undo all changes", restore, { hidden: !design[list.key] });

  function restore() {
    rows = usualRows();
    delete design[list.key];
    undo.hidden = true;
    onChange();
    draw().focus();
  }

  function item(row, opened) {
    const index = rows.indexOf(row);
    const title = html("summary");
    const describe = () => {
      const entry = entryOf(row);
      const mark = colours && swatch(colours[index % colours.length]);
      fill(title, html("b", {}, mark, entry.name), html("span", { class: "small muted" }, list.summary(entry)));
    };
    const change = (changes) => {
      Object.assign(row, changes);
      describe();
      changed();
    };
    const remove = () => {
      rows.splice(index, 1);
      onRemove?.(index);
      changed();
      draw().focus();
    };
    describe();
    const body = html(
      "div",
      { class: "editor" },
      field(
        "Name",
        textBox(entryOf(row).name, (name) => change({ name }), { maxlength: LONGEST_NAME }),
      ),
      list.editor(() => entryOf(row), change),
      html(
        "div",
        { class: "wide" },
        button(`Remove this ${list.kind}`, remove, { disabled: rows.length <= list.least }),
      ),
    );
    return html("details", { class: "entry", open: row === opened }, title, body);
  }

  function add() {
    const name = unusedName(
      list.kind,
      rows.map((row) => entryOf(row).name),
    );
    rows.push({ name, ...list.added(defaults) });
    changed();
    draw(rows.at(-1));
    element.querySelector("details[open] input").select();
  }

  /** Returns the button that adds a row. */
  function draw(opened) {
    const ordered = list.rank ? rows.toSorted((a, b) => list.rank(entryOf(a)) - list.rank(entryOf(b))) : rows;
    const aside = ordered.filter((row) => list.isAside?.(entryOf(row)));
    const adder = button(`Add a ${list.kind}`, add, { disabled: rows.length >= options.most[list.key] });
    fill(
      element,
      html(
        "div",
        {},
        ordered.filter((row) => !aside.includes(row)).map((row) => item(row, opened)),
      ),
      aside.length > 0 &&
        html(
          "details",
          {},
          html("summary", {}, `${aside.length} more in reserve`),
          aside.map((row) => item(row)),
        ),
      html("div", { class: "row" }, adder, undo),
    );
    return adder;
  }

  draw();
  return element;
}

export const companyList = (context) => editableList(COMPANIES, { ...context, colours: context.options.colours });

export const benchmarkList = (context) => editableList(BENCHMARKS, context);
