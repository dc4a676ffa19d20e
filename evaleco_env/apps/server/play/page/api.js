// Calls to the server. A failure is an Error with a sentence for the player, and the server's `code`.

import { html } from "./static/dom.js";

const ROOT = new URL("../..", import.meta.url);
const JSON_BODY = { "Content-Type": "application/json" };
const NO_ANSWER = "The server does not answer. Check that it is still running, and try again.";
const GAME_IS_GONE =
  "The server no longer has this game: it was replaced, or the server was restarted or needed its place. " +
  "You can start it again from its set-up.";
const PLAINLY = {
  server_full: "The server has no room for another game just now. Try again in a while.",
  too_many_sizes:
    "This server can prepare no more kinds of world. Go back to the usual number of companies and benchmarks.",
  budget_spent: "This server's budget for language models is used up, so nothing was played.",
  busy: "The server is still working on this game. Try again in a moment.",
};

export const isGone = (code) => code === "unknown_id" || code === "expired_id";

function failure(code, detail) {
  const retry = `The language model gave no usable answer, so nothing was played. Play again to retry. (${detail})`;
  const told = isGone(code) ? GAME_IS_GONE : code === "model_failed" ? retry : (PLAINLY[code] ?? detail);
  return Object.assign(new Error(told), { code });
}

async function call(path, body) {
  const request = body && { method: "POST", headers: JSON_BODY, body: JSON.stringify(body) };
  const reply = await fetch(new URL(path, ROOT), request).catch(() => null);
  if (!reply) throw failure("no_answer", NO_ANSWER);
  if (reply.ok) return reply;
  const { code, detail } = await reply.json().catch(() => ({}));
  throw failure(code, detail ?? `The server answered with error ${reply.status}.`);
}

/** GET, or with a body POST. */
export const ask = async (path, body) => (await call(path, body)).json();

/** The path of a route that serves this page alone. */
export const internal = (name) => `play/internal/${name}`;

export const gamePath = (id) => internal(`games/${encodeURIComponent(id)}`);

export async function download(path, body) {
  const reply = await call(path, body);
  const [, name] = reply.headers.get("Content-Disposition").match(/filename="(.+)"/);
  const href = URL.createObjectURL(await reply.blob());
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
