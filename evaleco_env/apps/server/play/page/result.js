// The end of a game: the player's grade beside those of the rule of thumb and the trained AI, on the same luck.

import { addressOf } from "./address.js";
import { ask, download, gamePath } from "./api.js";
import { button, panel, statusLine, table } from "./controls.js";
import { startGame } from "./starting.js";
import { lineChart } from "./static/chart.js";
import { fill, html } from "./static/dom.js";
import { decimal, percent, words } from "./static/format.js";
import { AIMS, plainName, PLAYER_NAMES, points, WHO_THEY_ARE } from "./words.js";

const LOOKS = {
  you: { colour: "#33319c" },
  heuristic: { colour: "#59606e", dashed: true },
  trained: { colour: "#1b1f27", dashed: "1 4" },
};
const LEVEL_WITHIN = 0.01; // as in the server's verdict
const whole = (value) => decimal(value, 0);
const LINES = {
  final_share: ["Your market share at the end", (value) => percent(value, 1)],
  score: ["Your test score", points],
  satisfaction: ["Your users' satisfaction", points],
  own_incidents: ["Your incidents", whole],
  own_harm: ["Satisfaction that they cost your users", points],
  market_satisfaction: ["All users' satisfaction", points],
  consumer_harm: ["Satisfaction lost to all incidents", points],
  serious_incidents: ["Serious incidents at any company", whole],
  consumer_trust: ["Trust in the leaderboard at the end", points],
  gap: ["How far scores exceed satisfaction", points],
};

/** `{ grades, missing }`: grades by player, and why the trained AI has none, if it has none. */
async function gradesOf(id, game) {
  const baseline = (policy) => ask("baseline", { session_id: id, policy });
  const you = await ask("grader", { session_id: id });
  if (!you.valid) return { grades: { you } };
  const grades = { you, heuristic: await baseline("heuristic") };
  if (game.seat.role !== "provider") return { grades, missing: "It has only learned to run a company." };
  if (!game.suits_the_trained)
    return { grades, missing: "It knows only the usual numbers of companies and benchmarks." };
  return { grades: { ...grades, trained: await baseline("rl:pretrained") } };
}

function verdictOf({ you, ...others }) {
  const standing = ([player, { measured }]) => {
    const isLevel = Math.abs(you.measured - measured) <= LEVEL_WITHIN * Math.abs(measured);
    const name = PLAYER_NAMES[player].replace(/^./, (first) => first.toLowerCase());
    return `${isLevel ? "level with" : you.measured > measured ? "ahead of" : "behind"} the ${name}`;
  };
  return `You finished ${Object.entries(others).map(standing).join(", and ")}.`;
}

function gradeCard(player, { measured, final_score: grade, passed }, { name, write }) {
  const hasMark = grade != null;
  return html(
    "div",
    { class: `grade ${player}`, "data-player": player },
    html(
      "span",
      { class: "row" },
      html("h3", {}, PLAYER_NAMES[player]),
      hasMark && html("span", { class: `badge ${passed ? "good" : "bad"}` }, passed ? "Passed" : "Not passed"),
    ),
    html("b", {}, hasMark ? whole(Math.floor(grade)) : write(measured)), // 99.7 has not reached 100
    html("span", { class: "small muted" }, hasMark ? `Average ${name} of ${write(measured)}` : `Average ${name}`),
  );
}

function scorecard(grades) {
  const players = Object.keys(grades);
  const valueOf = (player, name) => grades[player].scorecard.find((line) => line.name === name)?.value;
  const rows = Object.entries(LINES)
    .filter(([name]) => valueOf("you", name) != null)
    .map(([name, [label, write]]) => ({ cells: [label, ...players.map((player) => write(valueOf(player, name)))] }));
  return table(["Averages, unless it says otherwise", ...players.map((player) => PLAYER_NAMES[player])], rows, {
    class: "scorecard",
  });
}

function lessons({ worst_rounds: worst }, { write }) {
  if (!worst.length) return html("p", { class: "muted" }, "You were never behind the rule of thumb.");
  const item = ({ round, reward, heuristic, events }) =>
    html(
      "li",
      {},
      html("b", {}, `Round ${round}: `),
      `${write(reward)} against its ${write(heuristic)}.`,
      events.length > 0 &&
        html(
          "span",
          { class: "muted" },
          ` Around then: ${events.map((event) => plainName(event).replace(/^Round (\d+): (.*)/, "$2 (round $1)")).join("; ")}.`,
        ),
    );
  return [
    html("h3", {}, "Where you trailed the rule of thumb most"),
    html("ul", { class: "lessons small" }, worst.map(item)),
  ];
}

function comparison(grades, game) {
  const aim = AIMS[game.goal.aim];
  const series = Object.entries(grades).map(([player, { rewards }]) => ({
    name: PLAYER_NAMES[player],
    values: [null, ...rewards],
    ...LOOKS[player],
  }));
  const chart = lineChart({
    label: `${words(aim.name)} by round, for each player in your seat`,
    series,
    format: aim.write,
    tickFormat: aim.tick,
  });
  return html(
    "div",
    { class: "pair" },
    panel(`${words(aim.name)}, round by round`, {}, chart.element, lessons(grades.you, aim)),
    panel(
      "What came of it",
      {},
      scorecard(grades),
      html("p", { class: "small muted" }, "Scores, satisfaction and trust are out of 100."),
    ),
  );
}

function explanation({ you, trained }, game) {
  return [
    WHO_THEY_ARE,
    `${trained ? "Each" : "The rule of thumb"} took your seat with the same luck${game.was_shocked ? " and the same shocks" : ""}.`,
    you.final_score != null && "A grade of 100 passes.",
    game.is_task && game.was_shocked && "A game with your own shocks has no pass mark.",
    game.models.length > 0 && "The language models were not asked again: they repeated their decisions from your game.",
    you.behaviour && `Your style: ${you.behaviour.profile}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

const thoughts = (notes) =>
  html(
    "details",
    { class: "panel" },
    html("summary", {}, "What the language models were thinking"),
    html(
      "ul",
      { class: "lessons" },
      notes.map(({ round, name, text }) => html("li", {}, html("b", {}, `${plainName(name)}, round ${round}: `), text)),
    ),
  );

export function resultOf({ id, game, setup }) {
  const [title, cards, details] = [
    html("h2", { tabindex: -1 }, "Working out your result…"),
    html("div", { class: "stack" }),
    html("div"),
  ];
  const status = statusLine();

  async function load() {
    status.clear();
    const { grades, missing } = await gradesOf(id, game);
    if (!grades.you.valid) {
      title.textContent = "This game has no grade";
      return fill(
        cards,
        html("p", {}, "A language model too often gave no usable answer, so the result would not be a fair one."),
      );
    }
    const { passed } = grades.you;
    title.textContent = `${passed == null ? "" : passed ? "You passed. " : "Not passed this time. "}${verdictOf(grades)}`;
    const absent =
      missing &&
      html(
        "div",
        { class: "grade", "data-player": "trained" },
        html("h3", {}, PLAYER_NAMES.trained),
        html("span", { class: "muted" }, `It cannot take this seat. ${missing}`),
      );
    const shown = Object.entries(grades).map(([player, grade]) => gradeCard(player, grade, AIMS[game.goal.aim]));
    fill(
      cards,
      html("div", { class: "grades" }, shown, absent),
      html("p", { class: "muted" }, explanation(grades, game)),
    );
    fill(details, comparison(grades, game));
  }

  const attempt = () => load().catch((error) => status.say("bad", `${error.message} `, button("Try again", attempt)));
  const again = button(
    "Play again with the same luck",
    async () => {
      again.disabled = true;
      await startGame(setup, status);
      again.disabled = false;
    },
    { class: "primary" },
  );
  attempt();
  return html(
    "div",
    { class: "stack" },
    html(
      "section",
      { class: "panel stack result", "aria-label": "Your result" },
      title,
      cards,
      status.element,
      html(
        "div",
        { class: "row" },
        again,
        html("a", { class: "button", href: addressOf(setup) }, "Change the set-up"),
        button("Download this world", () => download(`${gamePath(id)}/world`).catch(status.fail)),
      ),
    ),
    details,
    game.notes.length > 0 && thoughts(game.notes),
  );
}
