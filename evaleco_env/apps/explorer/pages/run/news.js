// The round's front page, and the list of the whole run's events.

import { byId, fill, html } from "../static/dom.js";
import { words } from "../static/format.js";
import { HEADLINE_WEIGHT, isNotable, showEvent, tagOf, weightOf } from "./events.js";

const MOODS = { optimism: ["good", "Optimistic"], skepticism: ["warn", "Sceptical"], crisis: ["bad", "In crisis"] };

/** The weightiest first. A headline that reports one of the round's events is shown once, as that event, and so is a viral story. */
function storiesOf({ events, headlines }) {
  const byText = new Map(events.map(({ text }) => [text, events.filter((event) => event.text === text)]));
  return [
    ...[...byText].map(([text, told]) => ({ told, text, weight: Math.max(...told.map(weightOf)) })),
    ...headlines.filter((text) => !byText.has(text)).map((text) => ({ told: [], text, weight: HEADLINE_WEIGHT })),
  ].sort((a, b) => b.weight - a.weight);
}

export function frontPage(story) {
  const hasMedia = story.rounds.some((round) => round.mood || round.headlines.length);
  let shown = null;
  return ({ round, playing }) => {
    byId("stories").setAttribute("aria-live", playing ? "off" : "polite");
    if (round === shown) return;
    shown = round;
    const { mood } = story.rounds[round];
    const [tone, name] = MOODS[mood] ?? ["", words(mood)];
    fill(
      byId("mood"),
      (hasMedia || !story.measures.attention) && html("span", { class: `badge ${tone}`, title: hasMedia && "It follows incidents over many rounds. One round's sentiment can differ." }, hasMedia ? `Long-run mood: ${name.toLowerCase()}` : "No media in this run"),
    );
    const stories = storiesOf(story.rounds[round]).map(({ told, text }) =>
      html("li", {}, told.length > 0 && html("span", { class: "row" }, told.map(tagOf)), html("span", { class: "text" }, text)),
    );
    fill(
      byId("stories"),
      stories.length ? stories : html("li", { class: "muted" }, "Nothing to report in this round."),
    );
    byId("stories").scrollTop = 0;
  };
}

export function chronicle(story, change) {
  const events = story.events.filter(isNotable);
  const entries = events.map((event) =>
    html(
      "button",
      {
        onclick() {
          showEvent(event, change);
          byId("scrubber").focus({ preventScroll: true }); // the list is now out of sight
        },
      },
      html("b", {}, html("span", { class: "unseen" }, "Round "), event.round),
      html("span", {}, tagOf(event), html("span", { class: "text" }, event.text)),
    ),
  );
  const none = html("li", { class: "muted" }, "Nothing of note happened in this run.");
  fill(byId("chronicle"), entries.length ? entries.map((entry) => html("li", {}, entry)) : none);
  return ({ round }) =>
    entries.forEach((entry, index) => entry.setAttribute("aria-current", events[index].round === round));
}
