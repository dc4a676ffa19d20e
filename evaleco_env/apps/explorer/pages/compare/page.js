// The compare page: set-ups side by side, as bands over seeds or as single runs.

import { byId, fill, html } from "../static/dom.js";
import { count } from "../static/format.js";
import { readAddress, writeAddress } from "../site/address.js";
import { assumptionsNotice } from "../site/assumptions.js";
import { loadSeries, openPage, showFailure } from "../site/data.js";
import { refill } from "../site/parts.js";
import { MOST_COMPARED, canCompare, counted, firstComparison, fullName } from "../site/setups.js";
import { MOST_SEEDS, hasMeasure, lookOf, pooledArms, seedsOf, singleArms } from "./arms.js";
import { charts } from "./charts.js";
import { acrossButtons, choices, variedIn } from "./choices.js";
import { figures } from "./figures.js";

const DEFAULTS = { setups: [], view: "bands", seeds: [], pool: "shared", scale: "level", provider: "", round: "" };
const FEW_SEEDS = 10;
const MOST_CLEAR_BANDS = 2;

function titleOf(setups, provider) {
  const [first] = setups;
  const titles = {
    seeds: `${first.condition} across seeds`,
    conditions: count(setups.length, "condition"),
    policies: `${count(setups.length, "policy", "policies")} under ${first.condition}`,
  };
  const title = titles[variedIn(setups)] ?? count(setups.length, "set-up");
  return provider ? `${provider}: ${title}` : title;
}

function methodOf({ arms, isRelative }) {
  if (!isRelative && arms.every((arm) => arm.runs.length === 1)) return "Each line is one run.";
  return [
    isRelative ? "Each run is set against A's on the same seed, and a line is the mean difference." : "A line is the mean over seeds.",
    "Its band spans the 10th to the 90th percentile: it shows how runs vary, and is not a confidence interval.",
    arms.length === 1 && "Thin lines are the runs that end lowest, in the middle and highest in the first chart.",
    arms.some((arm) => arm.runs.length < FEW_SEEDS) && "With so few seeds, both are rough.",
  ].filter(Boolean).join(" ");
}

/** What a reader could otherwise overlook. */
function cautions(setups, series, seeds, chosenSeeds, state) {
  const about = (setup, place) => {
    const name = fullName(setup);
    const faults = new Set(setup.runs.map((run) => run.fault).filter(Boolean));
    const lacking = chosenSeeds.filter((seed) => !series[place].some((run) => run.seed === seed));
    return [
      faults.size > 0 && `${name}: ${count(setup.runs.length - counted(setup).length, "run")} left out (${[...faults].join(", ")}).`,
      state.view === "runs" && lacking.length > 0 && `${name} has no seed ${lacking.join(" or ")}.`,
      state.provider && !setup.providers.some((each) => each.name === state.provider) && `${name} has no ${state.provider}.`,
    ];
  };
  return [setups.map(about), !seeds.shared.length && "These set-ups share no seed, so they met different luck."].flat(2);
}

class Page {
  #index;
  #state = readAddress(DEFAULTS);
  #comparison = null;
  #charts = [];
  #latest = 0; // counts changes, so that a slow load cannot overwrite a later one

  constructor(index) {
    this.#index = index;
    byId("round").addEventListener("input", (event) => this.#seek(Number(event.target.value)));
    byId("round").addEventListener("change", () => writeAddress(this.#state, DEFAULTS));
  }

  /** Drop what the address names and the site lacks. With nothing left, start from a comparison that it has. */
  open() {
    const all = this.#index.setups;
    const asked = this.#state.setups;
    const setups = asked.filter((id) => all.some((setup) => setup.id === id && canCompare(setup))).slice(0, MOST_COMPARED);
    const lost = setups.length < asked.length && `${count(asked.length - setups.length, "set-up")} in this link cannot be shown.`;
    if (setups.length) return this.#change({ setups }, lost);
    const first = all.find(canCompare);
    if (first) return this.#change(firstComparison(all, "policies") ?? firstComparison(all, "conditions") ?? { setups: [first.id] }, lost);
    fill(byId("title"), "Nothing to compare: no run is both finished and valid");
    document.querySelector(".workbench").hidden = true;
  }

  async #change(changes, notice = false) {
    const turn = ++this.#latest;
    Object.assign(this.#state, changes);
    const setups = this.#state.setups.map((id) => this.#index.setups.find((setup) => setup.id === id));
    const series = await Promise.all(setups.map(loadSeries));
    if (turn === this.#latest) this.#show(setups, series, notice);
  }

  #show(setups, series, notice) {
    const [index, state] = [this.#index, this.#state];
    const change = (changes) => this.#change(changes).catch(showFailure);
    const providers = [...new Set(setups.flatMap((setup) => setup.providers.map(({ name }) => name)))];
    if (!providers.includes(state.provider)) state.provider = "";
    const seeds = seedsOf(series);
    const usual = state.pool === "all" || !seeds.shared.length ? seeds.all : seeds.shared;
    const asked = state.seeds.filter((seed) => seeds.all.includes(seed)).slice(0, MOST_SEEDS);
    const chosenSeeds = asked.length ? asked : usual.slice(0, 1);
    const arms = state.view === "runs" ? singleArms(setups, series, chosenSeeds) : pooledArms(setups, series, usual);
    const rounds = Math.max(...setups.map((setup) => setup.rounds));
    const measures = index.measures[state.provider ? "providers" : "market"].filter(
      ({ key, is_study }) => !is_study || arms.some((arm) => hasMeasure(arm, key, state.provider)),
    );
    const isRelative = state.scale === "difference" && state.view !== "runs" && setups.length > 1 && seeds.shared.length > 0;
    this.#comparison = { arms, rounds, measures, isRelative, provider: state.provider };
    this.#charts = charts(this.#comparison, (round) => {
      this.#seek(round);
      writeAddress(state, DEFAULTS);
    });

    const title = titleOf(setups, state.provider);
    const notices = [notice, ...cautions(setups, series, seeds, chosenSeeds, state)].filter(Boolean);
    document.title = `${title} · evaleco`;
    fill(byId("title"), title);
    refill(byId("across"), acrossButtons(index, setups, (fresh) => change({ ...DEFAULTS, ...fresh })));
    refill(byId("choices"), choices({ index, setups, providers, seeds, chosenSeeds, state, change }), "provider");
    const assumed = assumptionsNotice(setups, (setup) => lookOf(setups.indexOf(setup)).letter);
    fill(byId("notices"), notices.map((text) => html("p", { class: "notice warn small" }, text)), assumed);
    fill(byId("method"), methodOf(this.#comparison));
    byId("charts").classList.toggle("crowded", arms.length > MOST_CLEAR_BANDS);
    fill(byId("charts"), this.#charts.map(({ element }) => element));
    byId("round").max = rounds - 1;
    this.#seek(/^\d+$/.test(state.round) ? Math.min(Number(state.round), rounds - 1) : rounds - 1);
    writeAddress(state, DEFAULTS);
  }

  #seek(round) {
    const last = this.#comparison.rounds - 1;
    this.#state.round = round === last ? "" : String(round);
    byId("round").value = round;
    fill(byId("round-shown"), html("b", {}, String(round)), ` of ${last}`);
    for (const { chart } of this.#charts) chart?.setCursor(round);
    fill(byId("standings-title"), `In round ${round}`);
    fill(byId("figures"), figures(this.#comparison, round));
  }
}

openPage((index) => new Page(index).open());
