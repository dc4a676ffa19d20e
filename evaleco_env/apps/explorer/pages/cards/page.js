// The card page: every condition, with filters, and a tray of set-ups to compare.

import { byId, fill, html } from "../static/dom.js";
import { count, sum } from "../static/format.js";
import { compareAddress, readAddress, writeAddress } from "../site/address.js";
import { openPage } from "../site/data.js";
import { legendItems, refill } from "../site/parts.js";
import { MOST_COMPARED, bucketsMatter, canCompare, contrasts, firstComparison, focusOf } from "../site/setups.js";
import { card } from "./card.js";
import { NO_FILTERS, filterControls, matchingCards } from "./filters.js";

const CARDS_AT_FIRST = 12;
const MORE_CARDS = 48;
const MOST_IN_LEGEND = 16;
const DEFAULTS = { ...NO_FILTERS, sort: "", pick: [], open: [], shown: String(CARDS_AT_FIRST) };
const QUESTIONS = {
  conditions: "Do the conditions matter?",
  policies: "Which policy does better?",
  seeds: "How much of it is chance?",
};

function showOpening(index) {
  document.title = `${index.title} · evaleco`;
  fill(byId("source"), `Explorer · ${index.title}`);
  const question = ([kind, text]) => {
    const state = firstComparison(index.setups, kind);
    return state && html("a", { href: compareAddress(state) }, html("b", {}, text), html("span", {}, `Compare ${kind}`));
  };
  fill(byId("questions"), Object.entries(QUESTIONS).map(question));
}

function showSkipped(skipped) {
  byId("skipped").hidden = !skipped.length;
  fill(
    byId("skipped"),
    html("summary", {}, `${count(skipped.length, "folder")} could not be read`),
    html("ul", { class: "small" }, skipped.map(({ path, reason }) => html("li", {}, html("b", {}, path), ` ${reason}`))),
  );
}

function showTray(picked, change) {
  const names = contrasts(picked).join(", ") + (picked.length === MOST_COMPARED ? " (no more fit)" : "");
  const href = compareAddress({ setups: picked.map((setup) => setup.id), provider: focusOf(picked) });
  byId("tray").hidden = !picked.length;
  refill(
    byId("tray"),
    picked.length > 0 && [
      html("p", {}, html("b", {}, count(picked.length, "set-up")), html("span", {}, names)),
      html("button", { type: "button", onclick: () => change({ pick: [] }) }, "Clear"),
      html("a", { class: "button primary", href, "aria-keyshortcuts": "c" }, "Compare"),
    ],
    "q",
  );
}

function start(index) {
  const state = readAddress(DEFAULTS);
  const comparable = new Map(index.setups.filter(canCompare).map((setup) => [setup.id, setup]));
  const showsBuckets = bucketsMatter(index.setups);
  const showsGames = index.setups.some((setup) => setup.game);
  const measures = index.measures.market;
  const limit = () => Math.max(CARDS_AT_FIRST, parseInt(state.shown) || 0);
  state.pick = state.pick.filter((id) => comparable.has(id)).slice(0, MOST_COMPARED);

  function change(changes) {
    writeAddress(Object.assign(state, changes), DEFAULTS);
    showCards();
  }

  function showFilters() {
    fill(byId("filters"), filterControls(index, state, (changes) => change({ ...changes, shown: DEFAULTS.shown })));
  }

  function clearFilters() {
    change(NO_FILTERS);
    showFilters();
    byId("q").focus();
  }

  function showCards() {
    const cards = matchingCards(index, state);
    const rows = cards.flatMap((each) => each.rows);
    const runs = count(sum(rows.map((row) => row.runs.length)), "run");
    const found = `${runs} in ${count(cards.length, "condition")}. Bars and figures show the last round, as means over seeds.`;
    const nothing = html(
      "div",
      { class: "panel nothing" },
      html("h2", {}, "No run matches"),
      html("button", { type: "button", onclick: clearFilters }, "Clear the filters"),
    );
    const shown = cards.slice(0, limit()).map((each) => card(each, { state, change, showsBuckets, showsGames, measures }));
    fill(byId("found"), cards.length ? found : "0 runs");
    fill(byId("legend"), legendItems(rows.map((row) => row.setup)).slice(0, MOST_IN_LEGEND));
    refill(byId("cards"), cards.length ? shown : nothing);
    fill(byId("more"), `Show more (${count(cards.length - limit(), "condition")} left)`).hidden = cards.length <= limit();
    showTray(state.pick.map((id) => comparable.get(id)), change);
  }

  byId("more").addEventListener("click", () => {
    const firstNew = limit();
    change({ shown: String(firstNew + MORE_CARDS) });
    byId("cards").children[firstNew].querySelector("a").focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.target.matches("input[type=search], select") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "c") byId("tray").querySelector("a")?.click();
    if (event.key === "/") {
      event.preventDefault();
      byId("q").focus();
    }
  });
  showOpening(index);
  showFilters();
  showCards();
  showSkipped(index.skipped);
}

openPage(start);
