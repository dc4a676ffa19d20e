// The compare page: set-ups side by side, as bands over seeds or as single runs.

import { byId, fill, html } from "../static/dom.js";
import { count } from "../static/format.js";
import { pushAddress, readAddress, writeAddress } from "../site/address.js";
import { assumptionsNotice } from "../site/assumptions.js";
import { loadSeries, openPage, showFailure } from "../site/data.js";
import { refill } from "../site/parts.js";
import { MOST_COMPARED, canCompare, counted, firstComparison, fullName } from "../site/setups.js";
import { MOST_SEEDS, hasMeasure, lookOf, pooledArms, seedsOf, singleArms } from "./arms.js";
import { charts } from "./charts.js";
import { acrossButtons, choices, variedIn } from "./choices.js";
import { figures, stroke } from "./figures.js";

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
    isRelative ? "Each run is set against A's on the same seed. Lines and tables give the mean difference." : "A line is the mean over seeds.",
    "Its band spans the 10th to the 90th percentile: it shows how runs vary, and is not a confidence interval.",
    arms.length === 1 && "Thin lines are the runs that end lowest, in the middle and highest in the first chart.",
    arms.some((arm) => arm.runs.length < FEW_SEEDS) && "With so few seeds, both are rough.",
  ].filter(Boolean).join(" ");
}

/** What a reader could otherwise overlook. */
function cautions(setups, series, seeds, chosenSeeds, state, arms) {
  const isPooling = state.view !== "runs";
  const isDownToOne = isPooling && state.pool !== "all" && seeds.shared.length === 1 && seeds.all.length > 1;
  const about = (setup, place) => {
    const name = fullName(setup);
    const faults = new Set(setup.runs.map((run) => run.fault).filter(Boolean));
    const lacking = chosenSeeds.filter((seed) => !series[place].some((run) => run.seed === seed));
    return [
      faults.size > 0 && `${name}: ${count(setup.runs.length - counted(setup).length, "run")} left out (${[...faults].join(", ")}).`,
      state.view === "runs" && lacking.length > 0 && `${name} has no seed ${lacking.join(" or ")}.`,
      isPooling && !isDownToOne && arms[place].runs.length === 1 && `${name} has only one run, so its line is no mean.`,
      state.provider && !setup.providers.some((each) => each.name === state.provider) && `${name} has no ${state.provider}.`,
    ];
  };
  return [
    isDownToOne && `These set-ups share only seed ${seeds.shared[0]}, so each line is that one run. Untick “Only the 1 seed” to use all runs.`,
    setups.map(about),
    !seeds.shared.length && "These set-ups share no seed, so they met different random events.",
    new Set(setups.map((setup) => setup.game)).size > 1 && "These set-ups are of different games, whose figures mean different things.",
  ].flat(2);
}

class Page {
  #index;
  #state = null; // of what is shown
  #comparison = null;
  #charts = [];
  #latest = 0; // counts changes, so that a slow load cannot overwrite a later one

  constructor(index) {
    this.#index = index;
    byId("round").addEventListener("input", (event) => this.#seek(Number(event.target.value)));
    byId("round").addEventListener("change", () => writeAddress(this.#state, DEFAULTS));
    addEventListener("popstate", () => this.open().catch(showFailure));
  }

  /** Drop what the address names and the site lacks. With nothing left, start from a comparison that it has. */
  async open() {
    const [all, state] = [this.#index.setups, readAddress(DEFAULTS)];
    const asked = state.setups;
    const setups = asked.filter((id) => all.some((setup) => setup.id === id && canCompare(setup))).slice(0, MOST_COMPARED);
    const lost = setups.length < asked.length && `${count(asked.length - setups.length, "set-up")} in this link cannot be shown.`;
    if (setups.length) return this.#load({ ...state, setups }, lost);
    const first = all.find(canCompare);
    const usual = first && (firstComparison(all, "policies") ?? firstComparison(all, "conditions") ?? { setups: [first.id] });
    if (usual) return this.#load({ ...state, ...usual }, lost);
    fill(byId("title"), "Nothing to compare: no run is both finished and valid");
    document.querySelector(".workbench").hidden = true;
  }

  /** The state changes only once its data has come. Another choice of set-ups or view is a step that Back undoes. */
  async #load(state, notice = false, isStep = false) {
    const turn = ++this.#latest;
    const setups = state.setups.map((id) => this.#index.setups.find((setup) => setup.id === id));
    const series = await Promise.all(setups.map(loadSeries));
    if (turn !== this.#latest) return;
    if (isStep) pushAddress(state, DEFAULTS);
    this.#state = state;
    byId("status").hidden = true;
    this.#show(setups, series, notice);
  }

  #show(setups, series, notice) {
    const [index, state] = [this.#index, this.#state];
    const change = (changes) => this.#load({ ...state, ...changes }, false, "setups" in changes || "view" in changes).catch(showFailure);
    const providers = [...new Set(setups.flatMap((setup) => setup.providers.map(({ name }) => name)))];
    const absent = state.provider && !providers.includes(state.provider) && `No set-up here has ${state.provider}, so this is the whole market.`;
    if (absent) state.provider = "";
    const seeds = seedsOf(series);
    const usual = state.pool === "all" || !seeds.shared.length ? seeds.all : seeds.shared;
    const asked = state.seeds.filter((seed) => seeds.all.includes(seed)).slice(0, MOST_SEEDS);
    const chosenSeeds = asked.length ? asked : usual.slice(0, 1);
    const gone = state.seeds.filter((seed) => !seeds.all.includes(seed));
    const lost = state.view === "runs" && gone.length > 0 && `There is no run with seed ${gone.join(" or ")}. This shows seed ${chosenSeeds.join(", ")}.`;
    state.seeds = state.view === "runs" ? chosenSeeds : [];
    const arms = state.view === "runs" ? singleArms(setups, series, chosenSeeds) : pooledArms(setups, series, usual);
    const rounds = Math.max(...setups.map((setup) => setup.rounds));
    const placeOf = ({ key }) => [...index.first_measures, key].indexOf(key);
    const measures = index.measures[state.provider ? "providers" : "market"]
      .filter(({ key, is_study }) => !is_study || arms.some((arm) => hasMeasure(arm, key, state.provider)))
      .sort((a, b) => placeOf(a) - placeOf(b));
    const isRelative = state.scale === "difference" && state.view !== "runs" && setups.length > 1 && seeds.shared.length > 0;
    this.#comparison = { arms, rounds, measures, isRelative, provider: state.provider };
    this.#charts = charts(this.#comparison, (round) => {
      this.#seek(round);
      writeAddress(state, DEFAULTS);
    });

    const title = titleOf(setups, state.provider);
    const notices = [notice, absent, lost, ...cautions(setups, series, seeds, chosenSeeds, state, arms)].filter(Boolean);
    document.title = `${title} · evaleco`;
    fill(byId("title"), title);
    refill(byId("across"), acrossButtons(index, setups, (fresh) => change({ ...DEFAULTS, ...fresh })));
    refill(byId("choices"), choices({ index, setups, providers, seeds, chosenSeeds, state, change }), "provider");
    const assumed = assumptionsNotice(setups, (setup) => lookOf(setups.indexOf(setup)).letter);
    fill(byId("notices"), notices.map((text) => html("p", { class: "notice warn small" }, text)), assumed);
    fill(byId("method"), methodOf(this.#comparison));
    const keyOf = (arm) => html("li", {}, stroke(arm), setups.length > 1 ? `${arm.letter} · ${arm.name}` : arm.name);
    fill(byId("key"), arms.length > 1 && arms.map(keyOf));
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
