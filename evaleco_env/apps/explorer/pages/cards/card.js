// One condition's card: a row for each set-up, with its last round and its seeds.

import { html } from "../static/dom.js";
import { FORMATS, count } from "../static/format.js";
import { compareAddress, runAddress, toggled } from "../site/address.js";
import { assumptionsBadge } from "../site/assumptions.js";
import { differenceBadges, groupName, inParts, shareBar } from "../site/parts.js";
import { MOST_COMPARED, canCompare, counted, differencesOf, fullName, plainName } from "../site/setups.js";

const HEADLINES = [["mean_welfare", "own_adoption", "own_hazard"], ["leader_share", "gap", "satisfaction"]]; // the first that it has
const ROWS_AT_FIRST = 3;
const LINE_OF_CHIPS = 34; // in characters
const CHIP_PADDING = 3; // in characters

/** The first few items with a button for the rest. `key` is in `state.open` while all are shown. */
function folded(items, few, key, { state, change }) {
  const isOpen = state.open.includes(key);
  const toggle = () => change({ open: toggled(state.open, key) });
  const attributes = { id: `open-${key}`, type: "button", class: "quiet", "aria-expanded": String(isOpen), onclick: toggle };
  const rest = items.length - few;
  const button = rest > 0 && html("button", attributes, isOpen ? "Fewer" : [`+${rest}`, html("span", { class: "noun" }, " more")]);
  return [isOpen ? items : items.slice(0, few), button];
}

function chipsInLine(runs) {
  let used = 0;
  const firstOver = runs.findIndex((run) => (used += run.seed.length + CHIP_PADDING) > LINE_OF_CHIPS);
  return firstOver < 0 ? runs.length : firstOver;
}

function seedChip(run) {
  const tone = { invalid: "bad", incomplete: "warn", repeat: "muted" }[run.fault] ?? "";
  const text = run.fault ? `${run.seed} (${run.fault})` : run.seed;
  const title = [run.path, run.why].filter(Boolean).join(". ");
  return html("a", { class: `chip ${tone}`, href: runAddress(run), title, "aria-label": `Watch seed ${text}` }, text);
}

function outcome(setup, measures) {
  if (!canCompare(setup)) return html("p", { class: "muted small" }, "No run here is both finished and valid.");
  const figure = ({ key, title, meaning, unit }) =>
    html("div", { title: meaning }, html("dt", {}, title), html("dd", {}, FORMATS[unit](setup.last[key])));
  const shown = HEADLINES.find((keys) => keys.every((key) => key in setup.last)).map((key) => measures.find((each) => each.key === key));
  return [shareBar(setup.providers, setup.last.shares), html("dl", {}, shown.map(figure))];
}

function faultBadges(setup) {
  return [["invalid", "bad"], ["incomplete", "warn"], ["repeat", ""]].map(([fault, tone]) => {
    const number = setup.runs.filter((run) => run.fault === fault).length;
    return number > 0 && html("span", { class: `badge ${tone}` }, `${number} ${fault}, left out`);
  });
}

function row({ setup, runs }, siblings, view) {
  const { state, change, showsBuckets } = view;
  const isTicked = state.pick.includes(setup.id);
  const tick = html("input", {
    id: `pick-${setup.id}`,
    type: "checkbox",
    checked: isTicked,
    disabled: !canCompare(setup) || (!isTicked && state.pick.length >= MOST_COMPARED),
    "aria-label": `Compare ${fullName(setup)}`,
    onchange: () => change({ pick: toggled(state.pick, setup.id) }),
  });
  const [shown, more] = folded(runs, chipsInLine(runs), setup.id, view);
  const pooled = count(counted(setup).length, "run");
  const others = siblings.filter((other) => other !== setup && other.differences.length);
  const badges = [showsBuckets && html("span", { class: "badge" }, setup.bucket), differenceBadges(differencesOf(setup, others))];
  return html(
    "li",
    { class: isTicked ? "setup ticked" : "setup" },
    html(
      "div",
      { class: "setup-head" },
      html("label", { class: "tick" }, tick, html("h3", {}, setup.players)),
      canCompare(setup) && html("a", { class: "small", href: compareAddress({ setups: [setup.id] }) }, pooled),
    ),
    html("div", { class: "chips" }, badges, assumptionsBadge(setup), faultBadges(setup)),
    outcome(setup, view.measures),
    html("div", { class: "chips" }, html("span", { class: "muted" }, "Seeds"), shown.map(seedChip), more),
  );
}

/** `view` is {state, change, showsBuckets, showsGames, measures}. */
export function card({ condition, rows }, view) {
  const [shown, more] = folded(rows, ROWS_AT_FIRST, `card-${condition.id}`, view);
  return html(
    "article",
    { class: "panel card" },
    html(
      "header",
      {},
      html("p", { class: "eyebrow" }, view.showsGames && `${condition.game} · `, condition.groups.map(groupName).join(" + ") || "own condition"),
      html("h2", {}, inParts(plainName(rows[0].setup))),
      html("p", { class: "muted small" }, condition.description),
    ),
    html("ul", {}, shown.map((each) => row(each, rows.map(({ setup }) => setup), view))),
    more,
  );
}
