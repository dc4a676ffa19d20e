// A company's decision: how to split its budget, and what its research aims at.

import { sharingSliders, slider } from "../controls.js";
import { html } from "../static/dom.js";
import { decimal, percent } from "../static/format.js";
import { points, SECRECY, SKILLS } from "../words.js";

const AREAS = [
  { key: "rd", label: "Research", help: "Makes your AI more able" },
  { key: "safety", label: "Safety", help: "Makes incidents rarer" },
  { key: "product", label: "Product", help: "Keeps users, and hears them" },
];
const WANTS_SHOWN = 3;

const within = (value, [low, high]) => Math.min(high, Math.max(low, value));

function wantsOf(signal) {
  const ranked = SKILLS.map((skill, d) => [skill.toLowerCase(), signal[d]]).sort((a, b) => b[1] - a[1]);
  if (ranked[0][1] === ranked.at(-1)[1]) return "You have not yet heard what your users want.";
  return `Your users seem to want ${ranked
    .slice(0, WANTS_SHOWN)
    .map(([skill]) => skill)
    .join(", then ")}.`;
}

function standingOn({ active, kind, score, best }) {
  if (!active) return "Not scored now, but it still takes attention";
  return `${SECRECY[kind]} · ${score == null ? "no score yet" : `you ${points(score, 0)}, best rival ${points(best, 0)}`}`;
}

export function providerSeat(game) {
  // The game divides the three levels by their sum. Keeping them as set stops the sliders from drifting.
  const opening = game.last_decision?.portfolio ?? game.now.portfolio;
  const portfolio = Object.fromEntries(AREAS.map(({ key }) => [key, within(opening[key], game.now.ranges[key])]));
  const chosen = { portfolio, focus: {} };
  const focusBox = html("details", { open: matchMedia("(min-width: 900px)").matches });

  function budget({ ranges }) {
    const parts = AREAS.map((area) => ({ ...area, range: ranges[area.key] }));
    return sharingSliders(portfolio, parts, percent).elements;
  }

  const aim = ({ orientation, ranges }) =>
    slider({
      label: "Aim of research",
      help: "Left follows your users, right chases scores",
      value: chosen.orientation ?? orientation,
      range: ranges.orientation,
      write: (level) => `${percent(level)} scores`,
      onInput: (level) => (chosen.orientation = level),
    }).element;

  const promise = ({ declaration, ranges }) =>
    slider({
      label: "Safety promise",
      help: "The safety budget that you announce",
      value: chosen.declaration ?? declaration,
      range: ranges.declaration,
      write: (level) => percent(level),
      onInput: (level) => (chosen.declaration = level),
    }).element;

  function priorities({ benchmarks, ranges }) {
    const priority = (benchmark) =>
      slider({
        label: benchmark.name,
        help: standingOn(benchmark),
        value: Object.hasOwn(chosen.focus, benchmark.name) ? chosen.focus[benchmark.name] : benchmark.focus,
        range: ranges.focus,
        step: 0.1,
        write: (level) => decimal(level, 1),
        onInput: (level) => (chosen.focus = { ...chosen.focus, [benchmark.name]: level }),
      }).element;
    focusBox.replaceChildren(
      html("summary", {}, "Which tests to study for"),
      html(
        "div",
        { class: "stack tight" },
        html("p", { class: "small muted" }, "Priorities count only against one another."),
        benchmarks.map(priority),
      ),
    );
    return focusBox;
  }

  return {
    draw: ({ now }) => [
      html("p", { class: "small muted" }, "Split your budget. More for one leaves less for the others."),
      budget(now),
      now.declaration != null && promise(now),
      html("p", { class: "notice small" }, wantsOf(now.wants)),
      now.orientation != null && aim(now),
      priorities(now),
    ],
    decision: () => chosen,
    hasChoice: () => true,
  };
}
