// The first screen: choose a benchmark scenario or a task, or build a world, and then start.

import { addressOf } from "./address.js";
import { ask, download, internal } from "./api.js";
import { asked } from "./asked.js";
import { button, field, input, workButton } from "./controls.js";
import { remember } from "./memory.js";
import { aside, badge, bold, box, hint, muted, notice, panel, stack, statusLine, tight } from "./parts.js";
import { startGame } from "./starting.js";
import { fill, html } from "./static/dom.js";
import { goalOf, titleOf } from "./words.js";
import { worldForm } from "./world.js";

const PAUSE_IN_TYPING = 200; // milliseconds
const SEEDS = 1_000_000; // how many a new one is drawn from
const TONES = { Easy: "good", Medium: "warn", Hard: "bad" };
const MODES = { benchmark: "Benchmark", task: "Tasks", world: "Your world" };

const INTRODUCTION =
  "AI companies compete for users, who go by benchmark scores. But benchmarks do not measure quite what users need. " +
  "Take a seat, decide round by round, and see how you compare with computer players on the same seed.";
const ABOUT_SEED = "The same seed brings the same random events, so you can try again or send a friend this address.";
const COMPILES = "The server has not played a world of this size yet, so starting may take a minute.";

function problemWith({ task, seed, design: { rounds } }, { max_rounds: most }) {
  if (!Number.isSafeInteger(seed) || seed < 0) return "The seed must be a whole number, 0 or more.";
  const fits = rounds === undefined || (Number.isInteger(rounds) && rounds >= 2 && rounds <= most);
  return task || fits ? null : `The number of rounds must be a whole number from 1 to ${most - 1}.`;
}

function taskCards({ tasks, groups }, mode, chosen, onChoose) {
  function card(value) {
    const { title, story, badges } = tasks[value];
    const radio = input("radio", () => onChoose(value), { name: "task", value, checked: value === chosen });
    const marks = [badges.map((text) => badge(text, TONES[text])), aside(value)];
    const content = [bold(title), html("span", { class: "muted" }, story), html("span", { class: "row" }, marks)];
    return html("label", { class: "panel card" }, radio, content);
  }
  const group = ({ title, about, names }) => tight(html("h2", {}, title), muted(about), box("cards", names.map(card)));
  const shown = groups.filter((each) => each.mode === mode).map(group);
  return html("div", { class: "stack groups", role: "radiogroup", "aria-label": MODES[mode] }, shown);
}

export function setupScreen(setup, options) {
  const [chooser, summary, brief, status] = [box(), tight(), box("brief small"), statusLine()];
  const start = workButton("Start the game", begin, status, { class: "primary large" });
  const save = workButton("Download this world", () => download(internal("world"), asked(setup, options)), status);
  const seed = input("number", (value) => change({ seed: value }), { value: setup.seed, min: 0 });
  const modeOf = (task) =>
    task ? (options.groups.find(({ names }) => names.includes(task))?.mode ?? "task") : "world";
  const lastTasks = Object.fromEntries(options.groups.toReversed().map(({ mode, names }) => [mode, names[0]]));
  const modes = Object.keys(MODES).filter((mode) => mode === "world" || lastTasks[mode]);
  const tabs = modes.map((mode) => button(MODES[mode], () => switchTo(mode)));
  let form, timer;

  function change(changes) {
    history.replaceState(null, "", addressOf(Object.assign(setup, changes)));
    remember("draft", location.hash);
    clearTimeout(timer);
    timer = setTimeout(check, PAUSE_IN_TYPING);
  }

  /** A number that is wrong is left out, so that the seats can still be shown. */
  async function check() {
    const [mine, problem] = [timer, problemWith(setup, options.limits)];
    const sound = problem ? { ...setup, seed: options.seed, design: { ...setup.design, rounds: undefined } } : setup;
    const unasked = ({ message, code }) => ({ problem: message, mayWork: code === "no_answer" });
    const found = {
      ...(await ask(internal("check"), asked(sound, options)).catch(unasked)),
      ...(problem && { problem }),
    };
    if (mine !== timer || !summary.isConnected) return;
    if (found.seats) show(found);
    if (start.ariaDisabled === "true") return;
    start.disabled = save.disabled = Boolean(found.problem) && !found.mayWork;
    if (found.problem) status.say("bad", found.problem);
    else if (found.compiles) status.say("warn", COMPILES);
    else status.clear();
  }

  function show({ seats, yours, goal }) {
    form?.showSeats(seats, yours[0]);
    const held = seats.filter(({ agent }) => yours.includes(agent));
    const [first, many] = options.tasks[setup.task]?.seeds ?? [];
    const tone = setup.seed >= first && setup.seed < first + many ? "" : "warn";
    const range =
      many && notice(`small ${tone}`, `The leaderboard can be shown for seeds ${first} to ${first + many - 1}.`);
    fill(summary, html("h3", {}, titleOf(setup.task, options)), html("p", {}, goalOf(held, goal)), range);
    fill(brief, bold(titleOf(setup.task, options)), ` · seed ${setup.seed}`);
  }

  async function begin() {
    const problem = problemWith(setup, options.limits);
    if (problem) throw new Error(problem);
    await startGame(setup, options, status);
  }

  /** `[first, count]`: of the seeds that the leaderboard played, or else of those that a new one is drawn from. */
  const seedsOf = (task) => options.tasks[task]?.seeds ?? [options.seed, SEEDS];

  /** The Back button undoes it. */
  function switchTo(mode) {
    if (mode === modeOf(setup.task)) return;
    history.pushState(null, "", location.href);
    const task = mode === "world" ? null : lastTasks[mode];
    const isUntouched = !Object.keys(setup.design).length && !Object.keys(setup.players).length;
    if (!task && isUntouched) setup.design.game = options.tasks[setup.task]?.game;
    const [[from], [to, many]] = [seedsOf(setup.task), seedsOf(task)];
    if (setup.seed === from || (mode === "benchmark" && !(to <= setup.seed && setup.seed < to + many))) seed.value = to;
    change({ task, seed: seed.valueAsNumber });
    draw();
  }

  function draw() {
    const mode = modeOf(setup.task);
    const choose = (task) => change({ task: (lastTasks[mode] = task) });
    if (setup.task) lastTasks[mode] = setup.task;
    tabs.forEach((tab, place) => (tab.ariaPressed = modes[place] === mode));
    form = setup.task ? null : worldForm(setup, options, change);
    fill(chooser, form?.element ?? taskCards(options, mode, setup.task, choose));
  }

  function drawSeed() {
    const [first, many] = seedsOf(setup.task);
    change({ seed: (seed.value = first + Math.floor(Math.random() * many)) });
  }

  const starting = [
    summary,
    box("seed", field("Seed", seed), button("New seed", drawSeed)),
    hint(ABOUT_SEED),
    box("stack tight go", status.element, brief, start),
    save,
    hint("You can leave a game and come back, unless the server restarts or fills up."),
  ];
  remember("draft", addressOf(setup));
  draw();
  queueMicrotask(check);
  return stack(
    box("stack tight opening", html("h1", { tabindex: -1 }, "Play the AI market"), muted(INTRODUCTION)),
    box("row modes", tabs),
    box("setup", chooser, panel("Your game", starting, "summary")),
  );
}
