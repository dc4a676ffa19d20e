// Stepping outside the seat: a shock to the world, or a message to a language model.

import { ask } from "./api.js";
import { dropdown, field, textArea, workButton } from "./controls.js";
import { fold, notice, panel, statusLine, tight } from "./parts.js";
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
const NO_PASS = "After a shock you are still compared with the computer players, but you can no longer pass.";

/** Each form has `fields` around the `text` that it is given, `injected()`, and what to say once that is `sent`. */
function shockForm({ companies, task }, text) {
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
    return { shock: { narrative, ...(effect && { provider: company.value, ...effect }) } };
  }

  const fields = [field("What happens", kind), field("To whom", company), story, task && notice("warn small", NO_PASS)];
  return { fields, injected, sent: (round) => `It is set for round ${round}.` };
}

function messageForm({ models }, text) {
  const reader = dropdown(models.map(({ agent, name }) => [agent, plainName(name)]));

  function injected() {
    if (!text.value.trim()) throw new Error("Write the message first.");
    return { message: { agent: reader.value, text: text.value } };
  }

  const fields = [field("To", reader), field("Message", text)];
  return { fields, injected, sent: () => "Sent. It will read this before its next decision." };
}

export function shakePanel({ game, refresh }, { limits }) {
  function sender(title, label, form) {
    const [text, status] = [textArea({ maxlength: limits.max_message }), statusLine()];
    const { fields, injected, sent } = form(game, text);
    async function send() {
      const { round } = await ask("inject", { session_id: game.session_id, ...injected() });
      await refresh();
      text.value = "";
      status.say("good", sent(round + 1));
    }
    return fold(title, tight(fields, workButton(label, send, status), status.element));
  }

  const writing = game.models.length > 0 && sender("Write to a language model", "Send the message", messageForm);
  return panel("Shake things up", [sender("Cause a shock", "Cause it next round", shockForm), writing], "tight");
}
