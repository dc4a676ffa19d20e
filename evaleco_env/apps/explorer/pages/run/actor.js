// One actor in one round: what it decided, and the reasons that its policy gave.

import { byId, fill, html, swatch } from "../static/dom.js";
import { FORMATS, money, percent, signed, sum } from "../static/format.js";
import { hasOwnPolicy } from "./cast.js";
import { AREAS } from "./story.js";

const heading = (text) => html("h3", { class: "eyebrow" }, text);
const remark = (text) => html("p", { class: "muted" }, text);

function bar(name, part, look, ...figures) {
  const filled = html("span", { class: look.area, style: { width: percent(part, 1), background: look.colour ?? "" } });
  return html("div", { class: "bar" }, html("span", {}, name), html("span", { class: "track" }, filled), figures);
}

/** The quantities that the run itself declares. */
function ownFigures(story, provider, round) {
  const figure = (key) => {
    const { title, unit } = story.measures[key];
    return html("li", {}, title, html("b", {}, FORMATS[unit](story.value(key, provider, round))));
  };
  const keys = Object.keys(story.measures).filter((key) => key.startsWith("own_") && !story.measures[key].names);
  return keys.length > 0 && html("ul", { class: "figures" }, keys.map(figure));
}

function providerDecision(story, provider, round) {
  const bars = Object.entries(AREAS).map(([area, name]) => {
    const [now, before] = [round, round - 1].map((t) => story.value(area, provider, t));
    const points = before == null ? 0 : Math.round(100 * now) - Math.round(100 * before);
    const change = html(
      "span",
      { class: "muted", title: "Points since the round before" },
      points ? signed(points, 0) : "",
    );
    return bar(name, now ?? 0, { area }, html("b", {}, percent(now)), change);
  });
  const funding = story.value("funding", provider, round);
  const title = round ? `Its budget in round ${round}` : "Its opening budget";
  return [heading(funding ? `${title} · ${money(funding)} funded` : title), html("div", {}, bars), ownFigures(story, provider, round)];
}

function funderDecision(story, funder, round) {
  const latest = story.latest("grants", funder, round);
  const paid = Object.entries(latest?.entry ?? {}).sort((a, b) => b[1] - a[1]);
  if (!paid.length) return [heading("Its funding"), html("p", {}, "It pays nobody in this round.")];
  const total = sum(paid.map(([, dollars]) => dollars));
  const bars = paid.map(([id, dollars]) =>
    bar(story.actor(id).name, dollars / total, story.actor(id), html("b", {}, story.amount(dollars))),
  );
  return [heading(`${story.in_stakes ? "Its budget" : "Pays each round"}, since round ${latest.round}`), html("div", { class: "wide" }, bars)];
}

function overseerDecision(story, actor, round) {
  const moves = story.movesOf(actor, round);
  const now = moves.filter((move) => move.round === round);
  return [
    heading(`Its move in round ${round}`),
    now.length ? now.map((move) => html("p", {}, `${move.text}.`)) : html("p", {}, "None."),
    !now.length && moves.length > 0 && remark(`Last, in round ${moves[0].round}: ${moves[0].text}.`),
  ];
}

function whyNoReasons({ policy }) {
  if (!policy) return "No policy plays it in this run. It follows the world's rules, and gives no reasons.";
  if (policy === "heuristic") return "The heuristic follows fixed rules, and gives no reasons.";
  if (policy.startsWith("rl:")) return "A trained network maps what it sees to a decision, and gives no reasons.";
  return "This policy gave no reasons in this run.";
}

function reasons(story, actor, round) {
  const latest = story.latest("notes", actor, round);
  if (!latest) {
    const first = story.rounds.findIndex(({ notes }) => actor.id in notes);
    return [
      heading("Its reasoning"),
      remark(first < 0 ? whyNoReasons(actor) : `It first gives reasons in round ${first}.`),
    ];
  }
  return [
    heading(latest.round === round ? "Its reasoning" : `Its reasoning in round ${latest.round}`),
    latest.entry.fallback &&
      html("p", { class: "notice warn" }, "The model gave no usable reply, so this decision is a fallback."),
    html("blockquote", {}, latest.entry.text),
  ];
}

const DECISIONS = { provider: providerDecision, funder: funderDecision };

/** Until an actor is chosen, it shows the first with a policy of its own, or else the first provider. */
export function actorPanel(story, change) {
  const usual = story.actors.find(hasOwnPolicy) ?? story.providers[0];
  const chooser = byId("actor-choice");
  fill(
    chooser,
    story.actors.map((actor) => html("option", { value: actor.id }, actor.name)),
  );
  chooser.addEventListener("change", () => change({ actor: chooser.value }));

  return (view) => {
    const actor = story.actor(view.actor) ?? usual;
    if (chooser.value !== actor.id) byId("actor").scrollTop = 0;
    chooser.value = actor.id;
    fill(byId("actor-colour"), actor.colour && swatch(actor.colour));
    fill(
      byId("actor"),
      html("p", { class: "muted" }, actor.kind, actor.policy && [", played by ", html("b", {}, actor.policy)]),
      (DECISIONS[actor.role] ?? overseerDecision)(story, actor, view.round),
      reasons(story, actor, view.round),
      actor.about && [heading("Who it is"), remark(actor.about)],
    );
  };
}
