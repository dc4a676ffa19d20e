// What a company's R&D aims at: a level for each benchmark, or in a game that offers it a direction over the skills.

import { ask, gamePath } from "../api.js";
import { button, slider } from "../controls.js";
import { box, fold, hint, notice, tight } from "../parts.js";
import { fill, html, swatch } from "../static/dom.js";
import { decimal, percent, sum } from "../static/format.js";
import { ranked, SKILL_COLOURS, SKILLS } from "../static/skills.js";
import { points, SECRECY } from "../words.js";

const WANTS_SHOWN = 3;

function wantsOf(signal) {
  if (Math.max(...signal) === Math.min(...signal)) return "You have not yet heard what your users want.";
  const skills = ranked(signal).map(({ skill }) => skill);
  return `Your users seem to want ${skills.slice(0, WANTS_SHOWN).join(", then ")}.`;
}

function standingOn(b, { benchmark_active: active, benchmark_type: types, score: [own, ...rivals] }) {
  if (!active[b]) return "Not scored now, but it still takes attention";
  const secrecy = [SECRECY.public, SECRECY.partial][1 + types[b].indexOf(1)] ?? SECRECY.private;
  const best = Math.max(...rivals.map((scores) => scores[b]));
  return `${secrecy} · ${own[b] ? `you ${points(own[b], 0)}, best rival ${points(best, 0)}` : "no score yet"}`;
}

export function focusByBenchmark() {
  const [levels, priorities] = [Object.create(null), tight()];
  const folded = fold("Benchmark focus", priorities, { open: matchMedia("(min-width: 900px)").matches });

  function draw({ benchmarks }, { ranges, fields }) {
    const priority = (label, b) => {
      if (!fields.focus[b]) return null;
      const scale = { range: ranges.focus[label], step: 0.1, write: (value) => decimal(value, 1) };
      const value = levels[label] ?? fields.focus[b];
      return slider({ label, help: standingOn(b, fields), value, ...scale }, (to) => (levels[label] = to));
    };
    fill(priorities, hint("Levels count only against one another."), benchmarks.map(priority));
    return [notice("small", wantsOf(fields.consumer_signal)), folded];
  }

  return { draw, levels };
}

/** Beside each slider stands the skill's part of the focus that would be played, which the server works out. */
export function focusBySkill({ game: { session_id } }, start) {
  const [direction, element] = [[...(start ?? SKILLS.map(() => 0))], tight()];
  let [sliders, mix, isAsking] = [[], [], false];

  /** One request at a time, until an answer is for the sliders as they stand. */
  async function preview() {
    if (isAsking) return;
    isAsking = true;
    for (let asked; asked !== String(direction);) {
      asked = String(direction);
      mix = await ask(`${gamePath(session_id)}/focus`, { levels: direction }).catch(() => []);
      for (const each of sliders) each.refresh();
    }
    isAsking = false;
  }

  function draw(game, seat) {
    const { consumer_signal: signal, leaderboard_weights: weights } = seat.fields;
    const skill = (label, d) => {
      const help = `Survey ${percent(signal[d] / (sum(signal) || 1))} · benchmarks ${percent(weights[d])}`;
      const scale = { value: direction[d], range: [-1, 1], write: () => percent(mix[d]) };
      return slider({ label: `${label} skill`, help, mark: swatch(SKILL_COLOURS[d]), ...scale }, (to) => {
        direction[d] = to;
        preview();
      });
    };
    const copy = (label, levels) =>
      button(label, async () => {
        const found = await ask(`${gamePath(session_id)}/direction`, { levels }).catch(() => null);
        if (!found || element.matches(":disabled *")) return; // a round that is being played keeps its decision
        direction.splice(0, found.length, ...found);
        fill(element, (sliders = SKILLS.map(skill)));
        preview();
      });
    if (!mix.length) preview();
    return [
      html("h3", {}, "Focus of R&D"),
      hint("Users go by scores, and by what they need. A narrow focus pays until that skill nears its limit."),
      box("row presets", copy("Copy survey", signal), copy("Copy benchmarks", weights)),
      fill(element, (sliders = SKILLS.map(skill))),
    ];
  }

  return { draw, direction };
}
