// A run's frames (frames.py writes them), and the questions that the page asks of them.

import { money } from "../static/format.js";

export const AREAS = { rd: "R&D", safety: "Safety", product: "Product" };

const QUIET_ROUND = { headlines: [], mood: "", events: [], sanctioned: [], grants: {}, notes: {}, dots: [] };

/** Funders' stored names have underscores. Gives a function that writes them with spaces, wherever they stand. */
function spacer(actors) {
  const names = actors.filter(({ role }) => role === "funder").map(({ name }) => name);
  return (text) => names.reduce((done, name) => done.replaceAll(name, () => name.replaceAll("_", " ")), text);
}

export class Story {
  constructor(frames) {
    Object.assign(this, frames);
    this.rounds = frames.rounds.map((round) => ({ ...QUIET_ROUND, ...round }));
    const spaced = spacer(this.actors);
    for (const funder of this.withRole("funder")) funder.name = spaced(funder.name);
    for (const round of this.rounds) {
      round.headlines = round.headlines.map(spaced);
      round.events = round.events.map((event) => ({ ...event, text: spaced(event.text) }));
    }
    this.lastRound = this.rounds.length - 1;
    this.providers = this.withRole("provider");
    this.events = this.rounds.flatMap(({ events }, round) => events.map((event) => ({ ...event, round })));
  }

  withRole(role) {
    return this.actors.filter((actor) => actor.role === role);
  }

  actor(id) {
    return this.actors.find((actor) => actor.id === id);
  }

  /** A provider's measure in a round, or null. */
  value(key, provider, round) {
    return this.measures[key]?.values[this.providers.indexOf(provider)][round] ?? null;
  }

  /** A provider's place on the leaderboard, from 1. */
  rank(provider, round) {
    const own = this.value("score", provider, round);
    return 1 + this.providers.filter((rival) => this.value("score", rival, round) > own).length;
  }

  /** The latest entry for an actor under "notes" or "grants", as `{ round, entry }`, or null. */
  latest(key, actor, upTo) {
    const round = this.rounds.findLastIndex((each, t) => t <= upTo && actor.id in each[key]);
    return round < 0 ? null : { round, entry: this.rounds[round][key][actor.id] };
  }

  /** Writes what a funder pays: dollars, or in a game without them a part of its budget. */
  amount(paid) {
    return this.in_stakes ? `${paid}%` : money(paid);
  }

  /** What a funder pays in a round, by recipient. */
  paidBy(funder, round) {
    return this.latest("grants", funder, round)?.entry ?? {};
  }

  /** What an actor has done up to a round, the latest first. */
  movesOf(actor, upTo) {
    return this.events.filter((event) => event.by === actor.id && event.round <= upTo).reverse();
  }

  scoredBenchmarks(round) {
    return this.benchmarks.filter((benchmark) => benchmark.scores[round]);
  }
}
