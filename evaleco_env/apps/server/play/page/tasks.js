// The ready-made challenges, as cards to choose from.

import { html } from "./static/dom.js";
import { words } from "./static/format.js";
import { ROLES } from "./words.js";

const TONES = { easy: "good", medium: "warn", hard: "bad" };

export function taskCards(tasks, chosen, onChoose) {
  const card = (task) =>
    html(
      "label",
      { class: "panel card" },
      html("input", {
        type: "radio",
        name: "task",
        value: task.name,
        checked: task.name === chosen,
        onchange: () => onChoose(task.name),
      }),
      html("b", {}, task.title),
      html("span", { class: "muted" }, task.story),
      html(
        "span",
        { class: "row" },
        html("span", { class: `badge ${TONES[task.difficulty]}` }, words(task.difficulty)),
        html("span", { class: "badge" }, ROLES[task.role]),
      ),
    );
  return html("div", { class: "cards", role: "radiogroup", "aria-label": "Challenges" }, tasks.map(card));
}
