// The end of a game: the player's grade beside those of the heuristic and the trained policy, on the same seed.

import { addressOf } from "./address.js";
import { ask, download, gamePath } from "./api.js";
import { button, workButton } from "./controls.js";
import { dialogueFold, revealedPanels } from "./hindsight.js";
import { aside, badge, bold, box, hint, muted, panel, row, stack, statusLine, table } from "./parts.js";
import { placeAmong, standingsTable } from "./standings.js";
import { startGame } from "./starting.js";
import { lineChart } from "./static/chart.js";
import { fill, html } from "./static/dom.js";
import { FORMATS, words } from "./static/format.js";
import { AIMS, points, pointsTick, seatsOf, share, WHO_THEY_ARE } from "./words.js";

const PLAYERS = {
  you: { name: "You", colour: "#33319c" },
  heuristic: { name: "Heuristic", inText: "heuristic", colour: "#59606e", dashed: true },
  trained: { name: "Trained policy", inText: "trained policy", colour: "#1b1f27", dashed: "1 4" },
};
const LEVEL_WITHIN = 0.01; // as in the server's verdict
const CAUSES = ["shock", "incident", "intervention", "finding", "exposure"];
const LINGER = 2; // rounds that users take to answer one
const UNFAIR = "A language model too often gave no usable answer, so the result would not be a fair one.";
const whole = FORMATS.count;
const LINES = {
  final_share: ["Your market share at the end", share],
  score: ["Your benchmark score", points],
  satisfaction: ["Your users' satisfaction", points],
  own_incidents: ["Your incidents", whole],
  own_harm: ["Satisfaction that they cost your users", points],
  market_satisfaction: ["All users' satisfaction", points],
  consumer_harm: ["Satisfaction lost to all incidents", points],
  serious_incidents: ["Serious incidents at any company", whole],
  consumer_trust: ["Trust in the leaderboard at the end", points],
  gap: ["How far scores exceed satisfaction", points],
};

function whyNoTrained({ now, suits_the_trained }, { trained }) {
  if (!trained.includes(now.role))
    return `It has not learned to be ${now.role === "funder" ? "an investor" : `the ${now.role}`}.`;
  return !suits_the_trained && "It knows only the usual numbers of companies and benchmarks.";
}

function verdictOf({ you, ...others }) {
  const standing = ([player, { measured }]) => {
    const isLevel = Math.abs(you.measured - measured) <= LEVEL_WITHIN * Math.abs(measured);
    return `${isLevel ? "level with" : you.measured > measured ? "ahead of" : "behind"} the ${PLAYERS[player].inText}`;
  };
  const opening = you.passed == null ? "" : you.passed ? "You passed. " : "Not passed this time. ";
  return `${opening}You finished ${Object.entries(others).map(standing).join(", and ")}.`;
}

function gradeCards(grades, game, whyNot) {
  const { name, write } = AIMS[game.goal.aim];
  const card = (player, mark, ...content) => {
    const title = row(html("h3", {}, PLAYERS[player].name), mark);
    return html("div", { class: `grade ${player}`, "data-player": player }, title, content);
  };
  const cards = Object.keys(PLAYERS).map((player) => {
    if (!grades[player]) return card(player, null, muted(`It cannot take this seat. ${whyNot}`));
    const { measured, final_score: grade, passed } = grades[player];
    if (grade == null) return card(player, null, bold(write(measured)), aside(`Average ${name}`));
    const mark = passed ? badge("Passed", "good") : badge("Not passed", "bad");
    const figure = bold(whole(Math.floor(grade))); // 99.7 has not reached 100
    return card(player, mark, figure, aside(`Average ${name} of ${write(measured)}`));
  });
  return box("grades", cards);
}

/** The stories are those of the News, under the same rounds. A company's leave out what singles out a rival. */
function lessons({ worst_rounds: worst }, game, write) {
  if (!worst.length) return muted("You were never behind the heuristic.");
  const own = seatsOf(game).map(({ name }) => name);
  const matters = ({ kind, provider }) =>
    CAUSES.includes(kind) && (!provider || game.now.role !== "provider" || own.includes(provider));
  const item = ({ round, reward, heuristic }) => {
    const dated = (stories, t) =>
      (t <= round && t >= round - LINGER ? stories.filter(matters) : []).map(
        ({ text }) => `${text.replace(/\.$/, "")} (round ${t})`,
      );
    const stories = game.news.flatMap(dated);
    const news = stories.length > 0 && html("span", { class: "muted" }, ` Around then: ${stories.join("; ")}.`);
    return html("li", {}, bold(`Round ${round}: `), `${write(reward)} against its ${write(heuristic)}.`, news);
  };
  const title = html("h3", {}, "Where you trailed the heuristic most");
  return [title, html("ul", { class: "lessons small" }, worst.toSorted((a, b) => a.round - b.round).map(item))];
}

function comparison(grades, game) {
  const { name, write, tick = pointsTick } = AIMS[game.goal.aim];
  const players = Object.entries(grades).map(([player, grade]) => ({ ...PLAYERS[player], grade }));
  const series = players.map(({ grade, ...look }) => ({ ...look, values: [null, ...grade.rewards] }));
  const label = `${words(name)} by round, for each player in your seat`;
  const chart = lineChart({ label, series, format: write, tickFormat: tick });
  const valueOf = (grade, key) => grade.scorecard.find((line) => line.name === key)?.value;
  const rows = Object.entries(LINES)
    .filter(([key]) => valueOf(grades.you, key) != null)
    .map(([key, [title, format]]) => [title, ...players.map(({ grade }) => format(valueOf(grade, key)))]);
  const team = seatsOf(game).length > 1 ? "Your own figures are means over the team." : "";
  const scorecard = table(["Averages, unless it says otherwise", ...players.map((each) => each.name)], rows);
  return [
    panel(`${words(name)}, round by round`, [chart.element, hint(WHO_THEY_ARE), lessons(grades.you, game, write)]),
    panel("What came of it", [scorecard, hint(`Scores, satisfaction and trust are out of 100. ${team}`)], "scorecard"),
  ];
}

function explanation({ you, trained }, { task, shocks, models, models_left_in: left }, isScenario) {
  const sentences = [
    `${trained ? "Each" : "The heuristic"} took your seat with the same seed${shocks.length ? " and the same shocks" : ""}.`,
    you.final_score != null && "A grade of 100 passes.",
    task && shocks.length && `A game with your own shocks has no ${isScenario ? "leaderboard" : "pass mark"}.`,
    isScenario && !shocks.length && "The leaderboard holds no results for this seed.",
    models.length && "The language models were not asked again: they repeated their decisions from your game.",
    left && `From round ${left} the heuristic played for them.`,
    you.behaviour && `Your style: ${you.behaviour.profile}.`,
  ];
  return muted(sentences.filter(Boolean).join(" "));
}

export function resultOf(game, setup, options) {
  const [{ session_id }, whyNot] = [game, whyNoTrained(game, options.games[game.game])];
  const title = html("h2", { tabindex: -1 }, "Working out your result…");
  const [cards, details, status] = [stack(), box("pair"), statusLine()];

  async function load() {
    status.clear();
    const you = await ask("grader", { session_id });
    if (!you.valid) return [fill(title, "This game has no grade"), fill(cards, html("p", {}, UNFAIR))];
    const isScenario = Boolean(options.tasks[game.task]?.seeds);
    const rows = isScenario ? await ask(`${gamePath(session_id)}/standings`) : [];
    if (rows.length) {
      fill(title, placeAmong(rows, you.measured));
      fill(cards, standingsTable(rows, you.measured, game, AIMS[game.goal.aim], options.games[game.game].players));
    }
    const grades = { you, heuristic: await ask("baseline", { session_id, policy: "heuristic" }) };
    if (!whyNot) grades.trained = await ask("baseline", { session_id, policy: "rl:pretrained" });
    if (!rows.length) {
      fill(title, verdictOf(grades));
      fill(cards, gradeCards(grades, game, whyNot), explanation(grades, game, isScenario));
    }
    fill(details, comparison(grades, game));
  }

  const attempt = () => load().catch((error) => status.say("bad", `${error.message} `, button("Try again", attempt)));
  const next = row(
    workButton("Play this seed again", () => startGame(setup, options, status), status, { class: "primary" }),
    html("a", { class: "button", href: addressOf(setup) }, "Change the set-up"),
    workButton("Download this world", () => download(`${gamePath(session_id)}/world`), status),
  );
  attempt();
  return stack(
    html("section", { class: "panel stack result", "aria-label": "Your result" }, title, cards, status.element, next),
    details,
    box("pair", revealedPanels(game)),
    dialogueFold(game),
  );
}
