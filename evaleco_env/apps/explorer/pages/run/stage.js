// The stage: funders above, their money flowing down to the providers, and the users gathered round those.

import { byId, fill, html, svg } from "../static/dom.js";
import { percent, signed, sum } from "../static/format.js";
import { Crowd, depthOf, reachOf } from "./crowd.js";
import { seatFigure, providerFigure } from "./cast.js";

const NARROWEST = 124; // pixels that a provider's labels need
const RIM = 8; // between the outermost dots and the edge of their halo
const WIDEST_REACH = 92;
const PITCH = { most: 8, least: 2, step: 0.1 };
const RIBBON = { together: 56, widest: 16, thinnest: 0.5 }; // pixels

/** Rows of providers, and the widest pitch at which each has room for its largest crowd. So none ever shifts. */
function arrange(peaks, width) {
  const rowCount = Math.ceil(peaks.length / Math.max(1, Math.floor(width / NARROWEST)));
  const perRow = Math.ceil(peaks.length / rowCount);
  const rows = Array.from({ length: rowCount }, (_, row) => [...peaks.keys()].slice(row * perRow, (row + 1) * perRow));
  let pitch = PITCH.most;
  const span = (p) => 2 * (reachOf(peaks[p], pitch) + RIM);
  const room = (p) => Math.max(NARROWEST, span(p));
  const fits = () =>
    reachOf(Math.max(...peaks), pitch) <= WIDEST_REACH && rows.every((row) => sum(row.map(room)) <= width);
  while (pitch > PITCH.least && !fits()) pitch -= PITCH.step;
  return { rows, pitch, span, room };
}

function centreOf(element, within) {
  const [box, origin] = [element.getBoundingClientRect(), within.getBoundingClientRect()];
  return { x: box.left + box.width / 2 - origin.left, y: box.top + box.height / 2 - origin.top, width: box.width, height: box.height };
}

/** A ribbon from every funder to every provider, in proportion to the round's other ribbons. */
function ribbons(story, figureOf) {
  const funders = story.withRole("funder");
  const all = funders.flatMap((funder) =>
    story.providers.map((provider) => ({ funder, provider, path: svg("path", { stroke: provider.colour }) })),
  );
  fill(
    byId("ribbons"),
    all.map(({ path }) => path),
  );
  return {
    place(areShown) {
      byId("stage").classList.toggle("flowing", areShown && funders.length > 0);
      for (const { funder, provider, path } of all) {
        const [from, to] = [figureOf(funder).element, figureOf(provider).hub].map((end) =>
          centreOf(end, byId("stage")),
        );
        const top = from.y + from.height / 2;
        const bend = top + 0.3 * (to.y - top);
        path.setAttribute("d", `M${from.x},${top}C${from.x},${bend + 12} ${to.x},${bend - 24} ${to.x},${to.y}`);
      }
    },
    show({ round, actor }) {
      const paid = new Map(funders.map((funder) => [funder, story.paidBy(funder, round)]));
      const dollars = all.map(({ funder, provider }) => paid.get(funder)[provider.id] ?? 0);
      const scale = Math.min(RIBBON.together / sum(dollars), RIBBON.widest / Math.max(...dollars));
      all.forEach(({ funder, provider, path }, index) => {
        path.style.strokeWidth = dollars[index] && Math.max(RIBBON.thinnest, scale * dollars[index]);
        path.classList.toggle("chosen", actor === funder.id || actor === provider.id);
      });
    },
  };
}

function sizeIn(sizes, round) {
  const points = round && Math.round(100 * sizes[round]) - Math.round(100 * sizes[round - 1]);
  const change = points !== 0 && html("b", { class: points > 0 ? "up" : "down", title: "Points since the round before" }, ` ${signed(points, 0)}`);
  return [
    html("span", {}, "Market size ", html("b", {}, percent(sizes[round])), change),
    html("span", { class: "muted" }, "Grey dots use no AI"),
  ];
}

export function stage(story, change) {
  const element = byId("stage");
  const figures = new Map(
    story.actors.map((actor) => [
      actor,
      (actor.role === "provider" ? providerFigure : seatFigure)(story, actor, change),
    ]),
  );
  const providers = story.providers.map((provider) => figures.get(provider));
  const elementsOf = (actors) => actors.map((actor) => figures.get(actor).element);
  fill(byId("funders"), elementsOf(story.withRole("funder")));
  fill(byId("overseers"), elementsOf(story.actors.filter(({ role }) => role !== "provider" && role !== "funder")));

  const sizes = story.facts[story.featured.size]?.values;
  const countsIn = (round) => (story.rounds[round].dots.length ? story.rounds[round].dots : story.providers.map(() => 0));
  const peaks = story.providers.map((_, p) => Math.max(...story.rounds.map(({ dots }) => dots[p] ?? 0)));
  const crowd = new Crowd(
    byId("crowd"),
    story.providers.map(({ colour }) => colour),
    countsIn(0),
  );
  const funding = ribbons(story, (actor) => figures.get(actor));
  byId("key-users").hidden = !sum(countsIn(0));
  fill(byId("dot-worth"), `${percent(1 / sum(countsIn(0)), 1)} of ${sizes ? "possible " : ""}users`);
  fill(byId("ribbon-worth"), story.in_stakes ? "Funder's split" : "Funding per round");
  byId("outside").hidden = !sizes;

  let view, layout, centres, outside, width;

  function layOut() {
    width = element.clientWidth;
    layout = arrange(peaks, width);
    const focused = document.activeElement;
    const rowOf = (row) =>
      html(
        "div",
        { style: { "--ground": `${Math.max(...row.map(layout.span))}px` } },
        row.map((p) => providers[p].element),
      );
    providers.forEach((figure, p) => (figure.element.style.flexBasis = `${layout.room(p)}px`));
    fill(byId("providers"), layout.rows.map(rowOf));
    if (element.contains(focused)) focused.focus({ preventScroll: true });
    const funderRows = new Set([...byId("funders").children].map((seat) => seat.offsetTop));
    funding.place(layout.rows.length === 1 && funderRows.size === 1);
    byId("outsiders").style.height = `${depthOf(sum(countsIn(0)), width)}px`;
    outside = centreOf(byId("outsiders"), element);
    centres = providers.map(({ hub }) => centreOf(hub, element));
  }

  function show(next) {
    view = next;
    for (const figure of figures.values()) figure.show(view);
    funding.show(view);
    if (sizes) fill(byId("market-size"), sizeIn(sizes, view.round));
    if (element.clientWidth !== width) layOut();
    const counts = countsIn(view.round);
    providers.forEach((figure, p) =>
      figure.element.style.setProperty("--halo", `${2 * (reachOf(counts[p], layout.pitch) + RIM)}px`),
    );
    crowd.regroup(counts);
    crowd.place(centres, layout.pitch, outside);
  }

  new ResizeObserver(() => requestAnimationFrame(() => element.clientWidth !== width && show(view))).observe(element);
  return show;
}
