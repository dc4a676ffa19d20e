// Plain words for the game's terms, and the way that each role's result is written.

import { decimal, percent, signed, sum, TICK_FORMATS } from "./static/format.js";

export const ROLES = { provider: "AI company", regulator: "Regulator", funder: "Investor", evaluator: "Evaluator" };

export const SECRECY = { public: "Public", partial: "Partly private", private: "Private" };

export const WHO_THEY_ARE =
  "The heuristic is a few simple rules, and the trained policy learned by playing many games.";

/** A flaw reading that noise alone hardly ever gives. */
export const HIGH_READING = 0.3;

/** Scores and satisfaction run from 0 to 1 in the game, and from 0 to 100 on the page. */
export const points = (value, digits = 1) => decimal(100 * value, digits);

export const pointsTick = (value) => TICK_FORMATS.index(100 * value);

export const share = (value) => percent(value, 1);

export const plainName = (name) => name.replaceAll("_", " ");

export const titleOf = (task, { tasks }) => tasks[task]?.title ?? "Your world";

/** What each of the person's seats sees. Only companies come several at a time. */
export const seatsOf = ({ now }) => [now, ...Object.values(now.other_seats)];

/** What the person earned in a past round: the mean over a team, and null in round 0. */
export const rewardOf = ({ round, rewards }) =>
  round ? sum(Object.values(rewards)) / Object.keys(rewards).length : null;

function seatsInWords([{ role, name }, ...others]) {
  if (others.length) return `a team of ${others.length + 1} AI companies, judged by their mean`;
  if (role === "provider") return `${name}, an AI company`;
  return role === "funder" ? `${plainName(name)}, an investor` : `the ${role}`;
}

const ONCE_INVESTED = "your money is on a company";

/** What a seat can play for. Keys are the server's `aim`. Without a `tick`, its axis is in points. */
export const AIMS = {
  share: {
    name: "market share",
    explanation: "That is the part of all users who choose you.",
    write: share,
    tick: percent,
  },
  revenue: {
    name: "revenue",
    explanation: "That is market share × market size, out of 100.",
    write: (value) => points(value, 2),
  },
  welfare: {
    name: "welfare",
    explanation: "That is user satisfaction × market size, out of 100.",
    write: (value) => points(value, 2),
  },
  payoff: {
    name: "return",
    explanation: "That is the revenue that 100 of your money has a claim on.",
    starts: ONCE_INVESTED,
    write: points,
  },
  satisfaction: {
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
    name: "backed share",
    explanation: "That is the market share of the companies that your money is on.",
    starts: ONCE_INVESTED,
    write: share,
    tick: percent,
  },
  accuracy: {
    name: "accuracy",
    explanation: "0 is perfect, and −5 means that a user's best benchmark is 5 points off from what they really get.",
    write: (value) => points(value, 2),
  },
};

/** The seat and its goal, with the pass mark if there is one. */
export function goalOf(seats, { aim, bar, first_round: first }) {
  const { name, explanation, write } = AIMS[aim];
  const when = first > 1 ? `from round ${first} on` : "over the game";
  const open = `Make your average ${name} ${when} as high as you can.`;
  const goal = bar == null ? open : `To pass, reach an average ${name} of ${write(bar)} ${when}.`;
  return `You are ${seatsInWords(seats)}. ${goal} ${explanation}`;
}
