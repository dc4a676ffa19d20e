// What the seat has heard, latest first.

import { aside, badge, fold, muted } from "./parts.js";
import { html } from "./static/dom.js";
import { count } from "./static/format.js";

const KINDS = {
  sent: ["You"],
  shock: ["Shock", "warn"],
  warning: ["Next round", "warn"],
  overruled: ["Budget", "warn"],
  incident: ["Incident", "bad"],
  intervention: ["Regulation", "warn"],
  benchmark: ["Benchmarks", "good"],
  exposure: ["Exposed", "bad"],
  finding: ["Verifier", "bad"],
  sponsorship: ["Sponsor", "warn"],
  viral: ["Viral"],
};

const story = ({ kind, text }) =>
  html("li", { class: KINDS[kind] ? "major" : "minor" }, KINDS[kind] && [badge(...KINDS[kind]), " "], text);

function section(news, round) {
  const of = (kind) => news.filter((each) => each.kind === kind).map(story);
  const [stories, minor] = [[...Object.keys(KINDS), "headline", "disclosure"].flatMap(of), of("announcement")];
  const told = stories.length ? html("ul", {}, stories) : muted("A quiet round.");
  const more = minor.length > 0 && fold(aside(count(minor.length, "announcement")), html("ul", {}, minor));
  return html("section", {}, html("h3", { class: "eyebrow" }, `Round ${round}`), told, more);
}

export function newsFeed() {
  const element = html("div", { class: "news", tabindex: 0, role: "group", "aria-label": "Stories, latest first" });

  function update({ news }) {
    element.firstChild?.remove(); // only the latest round can have changed, by what the player sent
    for (let t = element.children.length; t < news.length; t += 1) element.prepend(section(news[t], t));
    element.scrollTop = 0;
  }

  return { element, update };
}
