// Plain words for the game's terms, and the way that each role's result is written.

import { decimal, percent, signed } from "./static/format.js";

export const SKILLS = ["Reasoning", "Coding", "Knowledge", "Safety", "Writing", "Acting alone"];

export const ROLES = { provider: "AI company", regulator: "Regulator", funder: "Investor", evaluator: "Evaluator" };

export const SECRECY = { public: "Published", partial: "Partly secret", private: "Secret", iid_holdout: "Secret" };

export const PLAYER_NAMES = { you: "You", heuristic: "Rule of thumb", trained: "Trained AI" };

export const WHO_THEY_ARE =
  "The rule of thumb is a fixed set of simple habits, and the trained AI learned by playing many games.";

/** Scores and satisfaction run from 0 to 1 in the game, and from 0 to 100 on the page. */
export const points = (value, digits = 1) => decimal(100 * value, digits);

export const plainName = (name) => name.replaceAll("_", " ");

export function seatInWords({ role, name }) {
  if (role === "provider") return `${name}, an AI company`;
  return role === "funder" ? `${plainName(name)}, an investor` : `the ${role}`;
}

const ONCE_INVESTED = "your money is on a company";

/** What a seat can play for. Keys are the server's `aim`. */
export const AIMS = {
  share: {
    name: "market share",
    explanation: "That is the part of all users who choose you.",
    write: (value) => percent(value, 1),
    tick: percent,
  },
  welfare: {
    name: "user satisfaction",
    explanation: "That is how well AI serves all users, out of 100.",
    write: points,
  },
  growth: {
    name: "return",
    explanation: "If all your money is on a company that gains one point of market share, that round's return is +1.",
    starts: ONCE_INVESTED,
    write: (value) => signed(100 * value, 2),
  },
  size: {
    name: "reach",
    explanation: "That is the market share of the companies that your money is on.",
    starts: ONCE_INVESTED,
    write: (value) => percent(value, 1),
  },
  accuracy: {
    name: "accuracy",
    explanation: "0 is perfect, and −5 means that a user's best benchmark is 5 points off from what they really get.",
    write: (value) => points(value, 2),
  },
};

/** The goal in a sentence, with the pass mark if there is one. */
export function goalOf({ aim, bar, first_round: first }) {
  const { name, explanation, write } = AIMS[aim];
  const when = first > 1 ? `from round ${first} on` : "over the game";
  const goal =
    bar == null
      ? `Make your average ${name} ${when} as high as you can.`
      : `To pass, reach an average ${name} of ${write(bar)} ${when}.`;
  return `${goal} ${explanation}`;
}
