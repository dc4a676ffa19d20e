// The market as the seat sees it: the benchmarks, charts, the companies' standings and what is on the record.

import { benchmarksPanel } from "./benchmarks.js";
import { badge, box, hint, muted, named, panel, table } from "./parts.js";
import { lineChart } from "./static/chart.js";
import { fill, html } from "./static/dom.js";
import { percent, words } from "./static/format.js";
import { skillSeries } from "./static/skills.js";
import { AIMS, points, pointsTick, rewardOf, seatsOf, share } from "./words.js";

const CHART_HEIGHT = 180;
const AXIS_STEP = 10; // rounds by which the charts grow
const INK = "#1b1f27";
const SHARES = { format: share, tickFormat: percent, min: 0 };

export function marketPanels(game) {
  const { rounds, now: seat, goal, companies } = game;
  const { name, write, tick = pointsTick, starts = "you have played a round" } = AIMS[goal.aim];
  const [own, readings] = [seatsOf(game).map(({ agent }) => agent), game.seen[seat.agent]];
  const isYours = ({ agent }) => own.includes(agent);
  const lineOf = (company, values) => ({
    ...company,
    name: isYours(company) && !own[1] ? "You" : company.name,
    values,
  });
  const byCompany = (key) => (latest) =>
    companies.map((company) =>
      lineOf(
        company,
        latest.history.map((round) => round[key][company.name]),
      ),
    );
  const alone = (label, values) => [{ name: label, colour: INK, values }];
  const updates = [];

  /** A panel with a chart, whose series are made from the game as it stands. */
  function charted(title, look, seriesOf, ...beneath) {
    const chart = lineChart({ height: CHART_HEIGHT, label: `${title} by round`, ...look });
    const spanned = (round) => Math.min(rounds, AXIS_STEP * Math.ceil((round + 1) / AXIS_STEP) + 1);
    updates.push((latest) =>
      chart.update({ series: seriesOf(latest), cursor: latest.round, rounds: spanned(latest.round) }),
    );
    return panel(title, [chart.element, beneath]);
  }

  const [waiting, board, sections] = [muted(`This chart starts once ${starts}.`), box(), box("stack tight studies")];
  const [record, benchmarks] = [panel("On the record", sections, "leading"), benchmarksPanel(game)];
  const rewards = ({ history }) => alone("You", history.map(rewardOf));
  const earnings = goal.aim !== "share" && charted(words(name), { format: write, tickFormat: tick }, rewards, waiting);
  const flaws = ({ seen }) => companies.filter(isYours).map((each) => lineOf(each, seen[each.agent].hazard_reading));
  const size = ({ seen }) => alone("Size", seen[seat.agent].adoption);
  const survey = ({ seen }) => skillSeries(seen[seat.agent].consumer_signal);
  const scores = { format: points, tickFormat: pointsTick };
  const aimsAtBenchmarks = ["provider", "evaluator"].includes(seat.role);
  const panels = [
    record,
    aimsAtBenchmarks && benchmarks.element,
    charted("Market share", SHARES, byCompany("market_share")),
    earnings,
    !aimsAtBenchmarks && benchmarks.element,
    charted("Benchmark scores", scores, byCompany("score"), board),
    readings.adoption && readings.consumer_signal && charted("Survey of users' tastes", SHARES, survey),
  ];
  const beside = [
    readings.adoption &&
      charted("Market size", SHARES, size, hint("Adoption: how many use AI at all. Any incident shrinks it.")),
    readings.hazard_reading && charted("Flaw reading", SHARES, flaws, hint("A noisy reading of the hidden hazard.")),
  ];
  const companyTable = (headings, listed, cells) =>
    table(["Company", ...headings], listed.map(cells), (place) => isYours(listed[place]));

  function update(latest) {
    const {
      history,
      record: { notes, columns },
    } = latest;
    for (const each of [...updates, benchmarks.update]) each(latest);
    waiting.hidden = history.some(({ reward }) => reward); // an investor earns nothing until it has backed someone
    if (earnings) earnings.querySelector(".chart").hidden = !waiting.hidden;

    const { market_share, score } = history.at(-1);
    const figures = ({ name: company }) => [points(score[company]), share(market_share[company])];
    const standing = (company) => [named(company, isYours(company) && badge("You")), ...figures(company)];
    const ranking = companies.toSorted((a, b) => score[b.name] - score[a.name]);
    fill(board, companyTable(["Score", "Share"], ranking, standing));

    const written = (cell) => (typeof cell === "number" ? share(cell) : cell);
    const entry = (company, p) => [named(company), ...columns.map(({ cells }) => written(cells[p]))];
    const titles = columns.map(({ title }) => title);
    const sentences = notes.map((note) => html("p", { class: "small" }, note));
    fill(sections, sentences, titles.length > 0 && companyTable(titles, companies, entry));
    record.hidden = !notes.length;
  }

  return { element: box("stack market", panels), beside, update };
}
