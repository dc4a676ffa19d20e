// What the seat has heard, latest first.

import { html } from "./static/dom.js";

const KINDS = {
  shock: ["Shock", "warn"],
  incident: ["Incident", "bad"],
  intervention: ["Regulator", "warn"],
  benchmark: ["Tests", "good"],
  message: ["Message", ""],
  sent: ["You", ""],
};
const ROUNDS_SHOWN = 60;

function story({ kind, text }) {
  const [label, tone] = KINDS[kind] ?? [];
  return html("li", { class: label ? "major" : "minor" }, label && html("span", { class: `badge ${tone}` }, label), label && " ", text);
}

export function newsOf({ history }) {
  const section = ({ news }, round) =>
    html(
      "section",
      {},
      html("h3", { class: "eyebrow" }, `Round ${round}`),
      news.length ? html("ul", {}, news.map(story)) : html("p", { class: "muted" }, "A quiet round."),
    );
  return history.map(section).slice(-ROUNDS_SHOWN).reverse();
}
