// Plain words for the game's terms, and the way that each role's result is written.

import { decimal, percent, signed } from "./static/format.js";

export const SKILLS = ["Reasoning", "Coding", "Knowledge", "Safety", "Writing", "Acting alone"];

export const ROLES = { provider: "AI company", regulator: "Regulator", funder: "Investor", evaluator: "Evaluator" };

export const SECRECY = { public: "Published", partial: "Partly secret", private: "Secret", iid_holdout: "Secret" };

export const PLAYER_NAMES = { you: "You", heuristic: "Rule of thumb", trained: "Trained AI" };

/** Scores and satisfaction run from 0 to 1 in the game, and from 0 to 100 on the page. */
export const points = (value, digits = 1) => decimal(100 * value, digits);

export const plainName = (name) => name.replaceAll("_", " ");

export function seatInWords({ role, name }) {
  if (role === "provider") return `${name}, an AI company`;
  return role === "funder" ? `${plainName(name)}, an investor` : `the ${role}`;
}

/** What a seat can play for. Keys are the server's `aim`. */
export const AIMS = {
  share: { name: "market share", explanation: "the part of all users who choose you", write: (value) => percent(value, 1) },
  welfare: { name: "user satisfaction", explanation: "how well AI serves all users, out of 100", write: points },
  growth: {
    name: "growth backed",
    explanation: "points of market share gained in a round by the companies you back, weighed by your money",
    write: (value) => signed(100 * value, 2),
  },
  size: {
    name: "market share backed",
    explanation: "the market share of the companies you back, weighed by your money",
    write: (value) => percent(value, 1),
  },
  accuracy: {
    name: "accuracy",
    explanation: "how many points scores are off from what users really get, so 0 is perfect",
    write: (value) => points(value, 2),
  },
};

/** The goal in a sentence, with the pass mark if there is one. */
export function goalOf({ aim, bar, first_round: first }) {
  const { name, explanation, write } = AIMS[aim];
  const when = first > 1 ? `from round ${first} on` : "over the game";
  if (bar == null) return `Make your average ${name} ${when} as high as you can: ${explanation}.`;
  return `To pass, reach an average ${name} of ${write(bar)} ${when}: ${explanation}.`;
}
