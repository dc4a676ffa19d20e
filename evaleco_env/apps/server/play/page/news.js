// What the seat has heard, latest first.

import { html } from "./static/dom.js";
import { count } from "./static/format.js";

const KINDS = {
  sent: ["You", ""],
  shock: ["Shock", "warn"],
  incident: ["Incident", "bad"],
  intervention: ["Regulator", "warn"],
  benchmark: ["Tests", "good"],
  exposure: ["Exposed", "bad"],
  finding: ["Verifier", "bad"],
  sponsorship: ["Sponsor", "warn"],
  viral: ["Viral", ""],
};

function story({ kind, text }) {
  const [label, tone] = KINDS[kind] ?? [];
  return html(
    "li",
    { class: label ? "major" : "minor" },
    label && html("span", { class: `badge ${tone}` }, label),
    label && " ",
    text,
  );
}

function section({ news }, round) {
  const of = (kind) => news.filter((each) => each.kind === kind).map(story);
  const stories = [...Object.keys(KINDS), "headline", "disclosure"].flatMap(of);
  const announcements = of("announcement");
  return html(
    "section",
    {},
    html("h3", { class: "eyebrow" }, `Round ${round}`),
    stories.length ? html("ul", {}, stories) : html("p", { class: "muted" }, "A quiet round."),
    announcements.length > 0 &&
      html(
        "details",
        {},
        html("summary", { class: "small muted" }, count(announcements.length, "announcement")),
        html("ul", {}, announcements),
      ),
  );
}

export function newsFeed() {
  const element = html("div", { class: "news", tabindex: 0, role: "group", "aria-label": "Stories, latest first" });

  function update({ history }) {
    element.firstChild?.remove(); // only the latest round can have changed, by what the player sent
    for (let round = element.children.length; round < history.length; round += 1)
      element.prepend(section(history[round], round));
    element.scrollTop = 0;
  }

  return { element, update };
}
