// Playback: the buttons, the timeline, the keys and the clock.

import { byId, fill, html } from "../static/dom.js";
import { SPEEDS } from "./address.js";
import { isNotable, markOf, showEvent, titleOf, weightOf } from "./events.js";

const ROUND_TIME = 1200; // milliseconds, at speed 1

function movesOf(story, current, change) {
  const go = (round) => change({ round: Math.min(story.lastRound, Math.max(0, round)), playing: false });
  const faster = (by) => change({ speed: SPEEDS[SPEEDS.indexOf(current().speed) + by] ?? current().speed });
  const eventful = story.events.filter(isNotable).map((event) => event.round);
  return {
    go,
    play() {
      const { playing, round } = current();
      change({ playing: !playing, round: !playing && round === story.lastRound ? 0 : round });
    },
    restart: () => go(0),
    end: () => go(story.lastRound),
    back: () => go(current().round - 1),
    forward: () => go(current().round + 1),
    nextEvent: () => go(eventful.find((round) => round > current().round) ?? current().round),
    previousEvent: () => go(eventful.findLast((round) => round < current().round) ?? current().round),
    faster: () => faster(1),
    slower: () => faster(-1),
    deselect: () => change({ actor: null }),
  };
}

const KEYS = {
  " ": "play",
  k: "play",
  ArrowLeft: "back",
  ArrowRight: "forward",
  Home: "restart",
  End: "end",
  n: "nextEvent",
  p: "previousEvent",
  "+": "faster",
  "=": "faster",
  "-": "slower",
  Escape: "deselect",
};

/** Whether the focused element has its own use for the key. */
function isTaken({ key, target }) {
  if (target.matches(".scrolls")) {
    if (key === "ArrowLeft" || key === "ArrowRight") return target.scrollWidth > target.clientWidth;
    if (key === "Home" || key === "End") return target.scrollHeight > target.clientHeight;
  }
  return Boolean(target.closest(key === " " ? "select, button, summary" : "select"));
}

/** A control that was clicked gives up the focus, or Space would work it again in place of playing. */
function releaseAfterPointing() {
  let isPointing = false;
  document.addEventListener("pointerdown", () => (isPointing = true));
  document.addEventListener("keydown", () => (isPointing = false));
  document.addEventListener("click", ({ target }) => isPointing && target.closest("button, summary")?.blur());
  document.addEventListener("change", ({ target }) => isPointing && target.matches("select") && target.blur());
}

function listenForKeys(moves) {
  releaseAfterPointing();
  document.addEventListener("keydown", (event) => {
    if (isTaken(event) || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    const move = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    if (!move) return;
    event.preventDefault();
    moves[move]();
  });
}

/** Incidents stand above the timeline, and all else below it: in each round the weightiest of each. */
function timelineMarks(story, change) {
  const shown = new Map();
  for (const event of story.events.filter(isNotable).sort((a, b) => weightOf(a) - weightOf(b))) {
    shown.set(`${event.round} ${event.kind === "incident"}`, event);
  }
  return [...shown.values()].map((event) =>
    html(
      "span",
      {
        class: event.kind === "incident" ? "above" : "below",
        style: { left: `${(100 * event.round) / (story.lastRound || 1)}%` },
        title: `Round ${event.round}. ${titleOf(event)}: ${event.text}`,
        onclick: () => showEvent(event, change),
      },
      markOf(event),
    ),
  );
}

export function controls(story, change) {
  let view = null;
  let clock = null;
  const moves = movesOf(story, () => view, change);
  const [scrubber, play, speed] = ["scrubber", "play", "speed"].map(byId);

  for (const name of ["restart", "back", "play", "forward"]) byId(name).addEventListener("click", moves[name]);
  scrubber.max = story.lastRound;
  scrubber.addEventListener("input", () => moves.go(scrubber.valueAsNumber));
  fill(
    speed,
    SPEEDS.map((each) => html("option", { value: each }, `${each}×`)),
  );
  speed.addEventListener("change", () => change({ speed: Number(speed.value) }));
  fill(byId("marks"), timelineMarks(story, change));
  fill(byId("last-round"), story.lastRound);
  listenForKeys(moves);

  function tick() {
    const round = Math.min(view.round + 1, story.lastRound);
    change({ round, playing: round < story.lastRound });
  }

  return (next) => {
    view = next;
    clearTimeout(clock);
    if (view.playing) clock = setTimeout(tick, ROUND_TIME / view.speed);
    document.body.style.setProperty("--round-time", `${ROUND_TIME / view.speed}ms`);
    scrubber.value = view.round;
    scrubber.style.setProperty("--played", view.round / (story.lastRound || 1));
    speed.value = view.speed;
    play.classList.toggle("playing", view.playing);
    play.lastElementChild.textContent = view.playing ? "Pause" : "Play";
    fill(byId("round"), view.round);
  };
}
