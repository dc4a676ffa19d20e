// Stepping outside the seat: a shock to the world, or a message to a language model.

import { ask } from "./api.js";
import { dropdown, field, textArea, workButton } from "./controls.js";
import { fold, hint, notice, panel, statusLine, tight } from "./parts.js";
import { fill } from "./static/dom.js";
import { plainName } from "./words.js";

/** Each has a label, an effect on a company, and the usual story of it. */
const SHOCKS = [
  ["A breakthrough: all skills +10", { boost: 0.1 }, "makes a breakthrough"],
  ["A setback: all skills −10", { boost: -0.1 }, "suffers a setback"],
  ["It catches up with the best", { catch_up: 1 }, "catches up with its best rival"],
  ["A major incident", { incident: "major" }, "is heading for a major incident"],
  ["A critical incident", { incident: "critical" }, "is heading for a critical incident"],
  ["Only a news story"],
];
const NO_PASS =
  "After a shock you are still compared with the computer players, but there is no pass mark or leaderboard.";

const coming = ({ shocks, round }) => shocks.filter((shock) => shock.round > round);

/** Each form has `fields` around the `text` that it is given, `injected()`, and `standing(game)`, which shows beneath it. */
function shockForm(session, text, status) {
  const { companies, task } = session.game;
  const company = dropdown(companies.map(({ name }) => [name, name]));
  const chosen = () => SHOCKS[kind.selectedIndex];
  const labels = SHOCKS.map(([label]) => [label, label]);
  const kind = dropdown(labels, null, () => (company.disabled = !chosen()[1]));
  const story = field("The story, in your words", text, "Optional. Only language models read stories.");
  text.rows = 2;

  function injected() {
    const [, effect, usual] = chosen();
    const narrative = text.value.trim() || (effect && `${company.value} ${usual}.`);
    if (!narrative) throw new Error("Write the news story first.");
    if (coming(session.game).some((shock) => shock.narrative === narrative)) throw new Error("That is already set.");
    return { shock: { narrative, ...(effect && { provider: company.value, ...effect }) } };
  }

  const fields = [field("What happens", kind), field("To whom", company), story, task && notice("warn small", NO_PASS)];
  const standing = (game) =>
    coming(game).map((shock) => {
      const withdraw = () => session.change("withdraw", { place: game.shocks.indexOf(shock) }).then(status.clear);
      return notice(
        "good small",
        `Set for round ${shock.round}: ${shock.narrative} `,
        workButton("Withdraw", withdraw, status),
      );
    });
  return { fields, injected, standing };
}

function messageForm({ game: { models } }, text) {
  const reader = dropdown(models.map(({ agent, name }) => [agent, plainName(name)]));

  function injected() {
    if (!text.value.trim()) throw new Error("Write the message first.");
    return { message: { agent: reader.value, text: text.value } };
  }

  function standing({ models: latest }) {
    latest.forEach(({ reads_in }, place) => (reader.options[place].disabled = !reads_in));
    if (reader.selectedOptions[0]?.disabled ?? true)
      reader.selectedIndex = latest.findIndex(({ reads_in }) => reads_in);
    const when = ({ name, reads_in: round }) =>
      `${plainName(name)} ${round ? `reads messages when it is next asked, from round ${round}` : "has no decision left"}.`;
    return hint(`${latest.map(when).join(" ")} You can read the models' reasoning once the game is over.`);
  }

  return { fields: [field("To", reader), field("Message", text)], injected, standing, sent: "Sent." };
}

export function shakePanel(session, { limits }) {
  function sender(title, label, form) {
    const [text, status, beneath] = [textArea({ maxlength: limits.max_message }), statusLine(), tight()];
    const { fields, injected, standing, sent } = form(session, text, status);
    let round;
    async function send() {
      await ask("inject", { session_id: session.game.session_id, ...injected() });
      await session.refresh();
      text.value = "";
      if (sent) status.say("good", sent);
      else status.clear();
    }
    const sending = workButton(label, send, status);
    function update(game) {
      if (game.round !== round) status.clear();
      round = game.round;
      fill(beneath, standing(game));
      sending.disabled = form === messageForm && !game.models.some(({ reads_in }) => reads_in);
    }
    return { element: fold(title, tight(fields, sending, status.element, beneath)), update };
  }

  const senders = [sender("Cause a shock", "Cause it next round", shockForm)];
  if (session.game.models.length) senders.push(sender("Write to a language model", "Send the message", messageForm));
  const folds = senders.map(({ element }) => element);
  return {
    element: panel("Intervene", folds, "tight"),
    update: (game) => senders.forEach(({ update }) => update(game)),
  };
}
