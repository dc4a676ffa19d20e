// What can be shown only once a game is over: the hidden state, and the language models' reasoning.

import { bold, fold, hint, panel } from "./parts.js";
import { lineChart } from "./static/chart.js";
import { html } from "./static/dom.js";
import { percent } from "./static/format.js";
import { SKILL_COLOURS, SKILLS } from "./static/skills.js";
import { plainName, points, seatsOf } from "./words.js";

const SAID = { reasoning: "", read: ", your message", unread: ", your message, which it was never asked to read" };

export function revealedPanels(game) {
  const own = seatsOf(game).map(({ agent }) => agent);
  const companies = game.companies.map((each) => {
    const [isYours, hasOwn] = [own.includes(each.agent), game.now.role === "provider"];
    return { ...each, name: isYours && own.length === 1 ? "You" : each.name, dimmed: hasOwn && !isYours };
  });
  const looks = { P: companies, D: SKILLS.map((name, d) => ({ name, colour: SKILL_COLOURS[d] })) };
  return game.revealed.map(({ name, title, caption, axis, series: rows }) => {
    const series = rows.map((values, place) => ({ ...looks[axis][place], values }));
    const format = name === "satisfaction" ? (value) => points(value, 0) : (value) => percent(value);
    return panel(
      title,
      [lineChart({ label: `${title}, by round`, series, format }).element, hint(caption)],
      "revealed",
    );
  });
}

export function dialogueFold({ dialogue, agents }) {
  const nameOf = (agent) => plainName(agents.find((each) => each.agent === agent).name);
  const line = ({ round, agent, text, kind }) =>
    html("li", {}, bold(`Round ${round}, ${nameOf(agent)}${SAID[kind]}: `), text);
  const list = html("ul", { class: "lessons" }, dialogue.map(line));
  return dialogue.length > 0 && fold("The language models' reasoning", list, { class: "panel" });
}
