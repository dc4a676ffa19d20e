// The first screen: choose a challenge or build a world, then start.

import { rememberSetup } from "./address.js";
import { ask, download, internal } from "./api.js";
import { button, field, input, workButton } from "./controls.js";
import { badge, bold, box, hint, muted, panel, stack, statusLine, tight } from "./parts.js";
import { startGame } from "./starting.js";
import { fill, html } from "./static/dom.js";
import { count, words } from "./static/format.js";
import { goalOf, ROLES, titleOf } from "./words.js";
import { worldForm } from "./world.js";

const PAUSE_IN_TYPING = 200; // milliseconds
const LUCKS = 1_000_000; // how many a new one is drawn from
const TONES = { easy: "good", medium: "warn", hard: "bad" };

const INTRODUCTION =
  "AI companies compete for users, and users go by their scores on tests, called benchmarks. But those do not measure quite what users need. " +
  "Take a seat, decide round by round, and see how you compare with computer players who had the same luck.";
const ABOUT_LUCK =
  "The same number brings the same strokes of luck, so you can try again or challenge a friend with this page's address.";
const COMPILES = "The server has not played a world of this size yet, so starting may take a minute or two.";

function problemWith({ task, seed, design: { rounds } }, { max_rounds: most }) {
  if (!Number.isSafeInteger(seed) || seed < 0) return "The luck number must be a whole number, 0 or more.";
  const fits = rounds === undefined || (Number.isInteger(rounds) && rounds >= 2 && rounds <= most);
  return task || fits ? null : `The number of rounds must be a whole number from 1 to ${most - 1}.`;
}

function taskCards(tasks, chosen, onChoose) {
  function card([value, { title, story, difficulty, role }]) {
    const radio = input("radio", () => onChoose(value), { name: "task", value, checked: value === chosen });
    const badges = html("span", { class: "row" }, badge(words(difficulty), TONES[difficulty]), badge(ROLES[role]));
    return html("label", { class: "panel card" }, radio, bold(title), html("span", { class: "muted" }, story), badges);
  }
  const cards = Object.entries(tasks).map(card);
  return html("div", { class: "cards", role: "radiogroup", "aria-label": "Challenges" }, cards);
}

export function setupScreen(setup, options) {
  const [chooser, summary, status] = [box(), tight(), statusLine()];
  const asked = () => (setup.task ? { task: setup.task, seed: setup.seed, design: {}, players: {} } : setup);
  const start = workButton("Start the game", begin, status, { class: "primary large" });
  const save = workButton("Download this world", () => download(internal("world"), asked()), status);
  const luck = input("number", (seed) => change({ seed }), { value: setup.seed, min: 0 });
  const challenge = button("Take on a challenge", () => draw(lastTask));
  const build = button("Build your own world", () => draw(null));
  let [lastTask, form, timer] = [Object.keys(options.tasks)[0]];

  function change(changes) {
    rememberSetup(Object.assign(setup, changes));
    lastTask = setup.task ?? lastTask;
    clearTimeout(timer);
    timer = setTimeout(check, PAUSE_IN_TYPING);
  }

  async function check() {
    const [mine, problem] = [timer, problemWith(setup, options.limits)];
    const unasked = ({ message, code }) => ({ problem: message, mayWork: code === "no_answer" });
    const found = problem ? { problem } : await ask(internal("check"), asked()).catch(unasked);
    if (mine !== timer || !summary.isConnected) return;
    if (found.seats) show(found);
    if (start.ariaDisabled === "true") return;
    start.disabled = save.disabled = Boolean(found.problem) && !found.mayWork;
    if (found.problem) status.say("bad", found.problem);
    else if (found.compiles) status.say("warn", COMPILES);
    else status.clear();
  }

  function show({ seats, seat, goal }) {
    if (form && setup.seat !== seat) rememberSetup(Object.assign(setup, { seat }));
    form?.showSeats(seats);
    const yours = seats.find(({ agent }) => agent === seat);
    fill(summary, html("h3", {}, titleOf(setup.task, options)), html("p", {}, goalOf(yours, goal)));
  }

  async function begin() {
    const problem = problemWith(setup, options.limits);
    if (problem) throw new Error(problem);
    await startGame(asked(), status);
  }

  function draw(task) {
    if (task !== setup.task) change({ task });
    [challenge.ariaPressed, build.ariaPressed] = [Boolean(task), !task];
    form = task ? null : worldForm(setup, options, change);
    fill(chooser, form?.element ?? taskCards(options.tasks, task, (name) => change({ task: name })));
  }

  const drawLuck = () => change({ seed: (luck.value = options.seed + Math.floor(Math.random() * LUCKS)) });
  const idle = count(Math.ceil(options.limits.idle_seconds / 60), "minute");
  const starting = [
    summary,
    box("luck", field("Luck number", luck), button("New luck", drawLuck)),
    hint(ABOUT_LUCK),
    box("stack tight go", status.element, start),
    save,
    hint(`A new game replaces an unfinished one, and a game left alone for ${idle} is forgotten.`),
  ];
  lastTask = setup.task ?? lastTask;
  draw(setup.task);
  queueMicrotask(check);
  return stack(
    box("stack tight opening", html("h1", { tabindex: -1 }, "Play the AI market"), muted(INTRODUCTION)),
    box("row modes", challenge, build),
    box("setup", chooser, panel("Your game", starting, "summary")),
  );
}
