// Stepping outside the seat: a shock to the world, or a message to a language model.

import { ask } from "./api.js";
import { button, dropdown, field, statusLine, textArea } from "./controls.js";
import { html } from "./static/dom.js";
import { plainName } from "./words.js";

const STORY = "story";
const SHOCKS = {
  leap: { label: "A breakthrough: all skills +10", effect: { boost: 0.1 }, story: "makes a breakthrough" },
  setback: { label: "A setback: all skills −10", effect: { boost: -0.1 }, story: "suffers a setback" },
  catch_up: { label: "It catches up with the best", effect: { catch_up: 1 }, story: "catches up with its best rival" },
  major: { label: "A major incident", effect: { incident: "major" }, story: "is heading for a major incident" },
  critical: {
    label: "A critical incident",
    effect: { incident: "critical" },
    story: "is heading for a critical incident",
  },
  [STORY]: { label: "Only a news story" },
};

/** A fold with its own button and status. `send` returns what to say once it is done. */
function sender(title, label, send, ...controls) {
  const status = statusLine();
  const go = button(label, async () => {
    if (go.ariaDisabled === "true") return;
    go.ariaDisabled = "true";
    await send().then((text) => status.say("good", text), status.fail);
    go.ariaDisabled = "false";
  });
  return html(
    "details",
    {},
    html("summary", {}, title),
    html("div", { class: "stack tight" }, controls, go, status.element),
  );
}

function shockForm(session, inject, most) {
  const companies = session.game.providers.map(({ name }) => ({ value: name, label: name }));
  const kinds = Object.entries(SHOCKS).map(([value, { label }]) => ({ value, label }));
  const company = dropdown(companies, null, () => {});
  const kind = dropdown(kinds, null, (value) => (company.disabled = value === STORY));
  const story = textArea("", () => {}, { maxlength: most.message, rows: 2 });

  async function send() {
    const { effect, story: usual } = SHOCKS[kind.value];
    const narrative = story.value.trim() || (effect && `${company.value} ${usual}.`);
    if (!narrative) throw new Error("Write the news story first.");
    const round = await inject({ shock: { narrative, ...(effect && { provider: company.value, ...effect }) } });
    story.value = "";
    return `It is set for round ${round}.`;
  }

  return sender(
    "Cause a shock",
    "Cause it next round",
    send,
    field("What happens", kind),
    field("To whom", company),
    field("The story, in your words", story, "Optional. Only language models read stories."),
    session.game.is_task &&
      html(
        "p",
        { class: "notice warn small" },
        "After a shock you are still compared with the computer players, but you can no longer pass.",
      ),
  );
}

function messageForm(session, inject, most) {
  const reader = dropdown(
    session.game.models.map(({ agent, name }) => ({ value: agent, label: plainName(name) })),
    null,
    () => {},
  );
  const message = textArea("", () => {}, { maxlength: most.message });

  async function send() {
    if (!message.value.trim()) throw new Error("Write the message first.");
    await inject({ message: { agent: reader.value, text: message.value } });
    message.value = "";
    return "Sent. It will read this before its next decision.";
  }

  return sender("Write to a language model", "Send the message", send, field("To", reader), field("Message", message));
}

export function shakePanel(session, { most }) {
  /** Returns the round that it is for. */
  async function inject(what) {
    const { round } = await ask("inject", { session_id: session.id, ...what });
    await session.refresh();
    return round + 1;
  }

  const forms = [shockForm, ...(session.game.models.length ? [messageForm] : [])].map((form) =>
    form(session, inject, most),
  );
  return {
    element: html(
      "section",
      { class: "panel stack tight", "aria-label": "Shake things up" },
      html("h2", {}, "Shake things up"),
      forms,
    ),
  };
}
