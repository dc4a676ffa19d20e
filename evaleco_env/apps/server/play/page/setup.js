// The first screen: choose a challenge or build a world, then start.

import { rememberSetup } from "./address.js";
import { ask, download, internal } from "./api.js";
import { button, field, numberBox, panel, statusLine } from "./controls.js";
import { startGame } from "./starting.js";
import { fill, html } from "./static/dom.js";
import { count } from "./static/format.js";
import { taskCards } from "./tasks.js";
import { goalOf, seatInWords } from "./words.js";
import { worldForm } from "./world.js";

const PAUSE_IN_TYPING = 200; // milliseconds
const LUCKS = 1_000_000; // how many a new one is drawn from

const INTRODUCTION =
  "AI companies compete for users, and users go by their scores on tests, called benchmarks. But those do not measure quite what users need. " +
  "Take a seat, decide round by round, and see how you compare with computer players who had the same luck.";

function problemWith({ task, seed, design }, { most }) {
  if (!Number.isSafeInteger(seed) || seed < 0) return "The luck number must be a whole number, 0 or more.";
  const { rounds } = design;
  const fits = rounds === undefined || (Number.isInteger(rounds) && rounds >= 2 && rounds <= most.rounds);
  return task || fits ? null : `The number of rounds must be a whole number from 1 to ${most.rounds - 1}.`;
}

export function setupScreen(setup, options) {
  const [chooser, modes, summary] = [
    html("div"),
    html("div", { class: "row modes" }),
    html("div", { class: "stack tight" }),
  ];
  const status = statusLine();
  const start = button("Start the game", begin, { class: "primary large" });
  const save = button("Download this world", () => download(internal("world"), asked()).catch(status.fail));
  const luck = numberBox(setup.seed, (seed) => change({ seed }), { min: 0 });
  let [lastTask, form, timer, checks, isStarting] = [setup.task ?? options.tasks[0].name, null, null, 0, false];

  const asked = () => (setup.task ? { task: setup.task, seed: setup.seed, design: {}, players: {} } : setup);

  function change(changes) {
    Object.assign(setup, changes);
    rememberSetup(setup);
    clearTimeout(timer);
    checks += 1;
    timer = setTimeout(check, PAUSE_IN_TYPING);
  }

  async function check() {
    const mine = checks;
    const problem = problemWith(setup, options);
    const found = problem ? new Error(problem) : await ask(internal("check"), asked()).catch((error) => error);
    if (mine !== checks || !summary.isConnected) return;
    const error = found instanceof Error ? found : found.problem && new Error(found.problem);
    if (found.seats) show(found);
    if (isStarting) return;
    start.disabled = save.disabled = Boolean(error) && error.code !== "no_answer";
    if (error) status.fail(error);
    else if (found.compiles)
      status.say("warn", "The server has not played a world of this size yet, so starting may take a minute or two.");
    else status.clear();
  }

  function show({ seats, seat, goal }) {
    if (form && setup.seat !== seat) {
      setup.seat = seat;
      rememberSetup(setup);
    }
    form?.showSeats(seats);
    const title = options.tasks.find(({ name }) => name === setup.task)?.title ?? "Your own world";
    const yours = seats.find(({ agent }) => agent === seat);
    fill(summary, html("h3", {}, title), html("p", {}, `You are ${seatInWords(yours)}. ${goalOf(goal)}`));
  }

  async function begin() {
    const problem = problemWith(setup, options);
    if (problem) return status.say("bad", problem);
    start.disabled = isStarting = true;
    await startGame(asked(), status);
    start.disabled = isStarting = false;
  }

  function draw() {
    const mode = (label, task) => {
      const choose = () => {
        change({ task: task() });
        draw();
        modes.querySelector('[aria-pressed="true"]').focus();
      };
      return button(label, choose, { "aria-pressed": String(Boolean(task()) === Boolean(setup.task)) });
    };
    fill(
      modes,
      mode("Take on a challenge", () => lastTask),
      mode("Build your own world", () => null),
    );
    form = setup.task ? null : worldForm(setup, options, change);
    fill(chooser, form?.element ?? taskCards(options.tasks, setup.task, (task) => change({ task: (lastTask = task) })));
  }

  function drawLuck() {
    luck.value = options.seed + Math.floor(Math.random() * LUCKS);
    change({ seed: luck.valueAsNumber });
  }

  draw();
  queueMicrotask(check);
  return html(
    "div",
    { class: "stack" },
    html(
      "div",
      { class: "stack tight opening" },
      html("h1", { tabindex: -1 }, "Play the AI market"),
      html("p", { class: "muted" }, INTRODUCTION),
    ),
    modes,
    html(
      "div",
      { class: "setup" },
      chooser,
      panel(
        "Your game",
        { class: "summary" },
        summary,
        html("div", { class: "luck" }, field("Luck number", luck), button("New luck", drawLuck)),
        html(
          "p",
          { class: "small muted" },
          "The same number brings the same strokes of luck, so you can try again or challenge a friend with this page's address.",
        ),
        html("div", { class: "stack tight go" }, status.element, start),
        save,
        html(
          "p",
          { class: "small muted" },
          `A new game replaces an unfinished one, and a game left alone for ${count(Math.ceil(options.most.idle_seconds / 60), "minute")} is forgotten.`,
        ),
      ),
    ),
  );
}
