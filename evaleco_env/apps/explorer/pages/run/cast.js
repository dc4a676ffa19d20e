// The actors as they stand on the stage. Each has an `element`, and `show(view)` to bring it up to date.

import { byId, fill, html, svg, swatch } from "../static/dom.js";
import { count, decimal, money, percent, shortened, sum, words } from "../static/format.js";
import { isNotable, tagOf } from "./events.js";
import { AREAS } from "./story.js";

const RING = { cx: 28, cy: 28, r: 24, pathLength: 100 };
const RING_GAP = 1.5; // of 100

const isLanguageModel = (actor) => actor.policy?.startsWith("llm:");
export const hasOwnPolicy = (actor) => Boolean(actor.policy) && actor.policy !== "heuristic";

function policyBadge(actor) {
  const family = isLanguageModel(actor) ? "LLM" : actor.policy?.startsWith("rl:") ? "RL" : "custom";
  return hasOwnPolicy(actor) && html("span", { class: "family", title: actor.policy }, family);
}

/** On a small screen the panel is out of sight, and a choice would seem to do nothing. */
function revealActorPanel() {
  const panel = byId("actor");
  if (panel.getBoundingClientRect().top <= innerHeight) return;
  panel.scrollIntoView({ block: "nearest" });
  panel.focus({ preventScroll: true });
}

function figure(actor, kind, change, children, show) {
  function choose() {
    if (element.ariaPressed === "true") return change({ actor: null });
    change({ actor: actor.id, playing: false });
    revealActorPanel();
  }
  const element = html("button", { class: kind, "data-actor": actor.id, onclick: choose }, children);
  return {
    element,
    show(view) {
      element.setAttribute("aria-pressed", view.actor === actor.id);
      show(view.round);
    },
  };
}

function rankOf(story, provider, round) {
  const rank = story.rank(provider, round);
  const climbed = round ? story.rank(provider, round - 1) - rank : 0;
  const arrow = climbed > 0 ? ["up", "▲"] : ["down", "▼"];
  return [
    `#${rank}`,
    climbed !== 0 && html("span", { class: arrow[0], title: `${words(arrow[0])} ${Math.abs(climbed)}` }, arrow[1]),
  ];
}

export function providerFigure(story, provider, change) {
  const arcs = Object.keys(AREAS).map((area) => svg("circle", { class: area, ...RING }));
  const [share, rank, score, satisfaction, flaws] = ["share", "rank", "score", "satisfaction", "flaws"].map((name) =>
    html("b", { class: name }),
  );
  const alerts = html("span", { class: "alerts" });
  const hub = html("span", { class: "hub" }, svg("svg", { viewBox: "0 0 56 56", "aria-hidden": "true" }, arcs), share);
  const ground = html("span", { class: "ground" }, html("span", { class: "halo" }), hub, policyBadge(provider), alerts);
  const children = [
    ground,
    html("span", { class: "name", title: provider.name }, swatch(provider.colour), html("span", {}, provider.name)),
    html("span", { class: "line" }, html("span", {}, "Score ", rank), score),
    story.measures.satisfaction && html("span", { class: "line" }, html("span", {}, "Satisfaction"), satisfaction),
    story.featured.flaws && html("span", { class: "line meter", title: "Its hidden flaws" }, html("span", {}, "Flaws"), flaws),
  ];

  const made = figure(provider, "provider", change, children, (round) => {
    const value = (key) => story.value(key, provider, round);
    let start = 0;
    Object.keys(AREAS).forEach((area, index) => {
      arcs[index].style.strokeDasharray = `${Math.max(0, 100 * value(area) - RING_GAP)} 100`;
      arcs[index].style.strokeDashoffset = -start;
      start += 100 * value(area);
    });
    fill(share, percent(value("share")));
    fill(rank, rankOf(story, provider, round));
    fill(score, decimal(value("score")));
    fill(satisfaction, decimal(value("satisfaction")));
    fill(flaws, percent(value(story.featured.flaws))).parentElement?.style.setProperty("--level", value(story.featured.flaws));

    const { events, sanctioned } = story.rounds[round];
    const own = events.filter((event) => event.about === provider.id && isNotable(event));
    const isNewlySanctioned = own.some((event) => event.type === "sanction");
    if (sanctioned.includes(provider.id) && !isNewlySanctioned) own.push({ kind: "regulation", type: "sanctioned" });
    fill(alerts, own.map(tagOf));
    ground.classList.toggle(
      "struck",
      own.some((event) => event.kind === "incident"),
    );
  });
  made.element.style.setProperty("--colour", provider.colour);
  return { ...made, hub };
}

/** What a funder, the regulator or the evaluator is doing, in a few words. */
function statusOf(story, actor, round) {
  const paid = Object.entries(story.paidBy(actor, round)).sort((a, b) => b[1] - a[1]);
  if (actor.role === "funder") {
    if (!story.in_stakes) return `funds ${money(sum(paid.map(([, dollars]) => dollars)))}`;
    return paid.length ? `${paid[0][1]}% to ${shortened(story.actor(paid[0][0]).name.split(" ")[0], 8)}` : "funds nobody";
  }
  const moves = story.movesOf(actor, round);
  const move = moves.find((each) => each.round === round && each.type === "new") ?? moves[0];
  if (move?.round === round) return tagOf(move);
  if (actor.role === "evaluator") return count(story.scoredBenchmarks(round).length, "benchmark");
  if (actor.role === "regulator") return move ? `Last acted in round ${move.round}` : "Has not acted";
  return actor.kind;
}

export function seatFigure(story, actor, change) {
  const status = html("span", { class: "status" });
  const name = html("span", { class: "name", title: actor.name }, actor.name);
  const children = [name, html("span", { class: "doing" }, status, policyBadge(actor))];
  return figure(actor, "seat", change, children, (round) => fill(status, statusOf(story, actor, round)));
}
