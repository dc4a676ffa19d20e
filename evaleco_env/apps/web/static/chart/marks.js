// What a chart draws on its plot: axes, areas, lines, labels and the cursor.

import { svg } from "../dom.js";
import { LABEL_HEIGHT, LABEL_INSET, clamp, fitted, known, widthOf } from "./plot.js";

/** The unbroken runs of rounds in which every list has a value. */
function stretches(...lists) {
  const found = [];
  lists[0].forEach((_, round) => {
    if (!lists.every((list) => known(list[round]))) return;
    if (found.at(-1)?.at(-1) === round - 1) found.at(-1).push(round);
    else found.push([round]);
  });
  return found;
}

/** Move sorted heights as little as keeps them a label apart, and between `top` and `bottom`. */
function spreadOut(heights, top, bottom) {
  const groups = [];
  for (const height of heights) {
    groups.push({ size: 1, start: height });
    for (;;) {
      const [before, last] = [groups.at(-2), groups.at(-1)];
      last.at = clamp(last.start, top, bottom - (last.size - 1) * LABEL_HEIGHT);
      if (!before || before.at + before.size * LABEL_HEIGHT <= last.at) break;
      const size = before.size + last.size;
      const start = (before.start * before.size + (last.start - before.size * LABEL_HEIGHT) * last.size) / size;
      groups.splice(-2, 2, { size, start });
    }
  }
  return groups.flatMap(({ size, at }) => Array.from({ length: size }, (_, index) => at + index * LABEL_HEIGHT));
}

function axes(plot) {
  return svg(
    "g",
    { class: "chart-axes" },
    plot.ticks.map(({ value, text }) => [
      svg("line", {
        class: value === 0 && "zero",
        x1: plot.left,
        x2: plot.right,
        y1: plot.y(value),
        y2: plot.y(value),
      }),
      svg("text", { x: plot.left - 6, y: plot.y(value) + 4, "text-anchor": "end" }, text),
    ]),
    plot.roundTicks.map((round) =>
      svg("text", { x: plot.x(round), y: plot.height - 5, "text-anchor": "middle" }, String(round)),
    ),
    plot.labelRoom >= widthOf("round") && svg("text", { x: plot.right + LABEL_INSET, y: plot.height - 5 }, "round"),
  );
}

const classesOf = (kind, layer) => [kind, layer.faint && "faint", layer.dimmed && "dimmed"].filter(Boolean).join(" ");
const dashesOf = ({ dashed }) => (dashed === true ? "5 4" : dashed);

function area(plot, layer) {
  const outline = (rounds) => {
    if (rounds.length > 1) return [plot.points(rounds, layer.high), plot.points(rounds, layer.low).reverse()].flat();
    const [x, high, low] = [plot.x(rounds[0]), plot.y(layer.high[rounds[0]]), plot.y(layer.low[rounds[0]])];
    return [`${x - 4},${high}`, `${x + 4},${high}`, `${x + 4},${low}`, `${x - 4},${low}`];
  };
  return svg("path", {
    class: classesOf(layer.stacked ? "chart-area" : "chart-band", layer),
    d: stretches(layer.low, layer.high)
      .map((rounds) => `M${outline(rounds).join("L")}Z`)
      .join(""),
    fill: layer.colour,
  });
}

function line(plot, layer) {
  // "h0" and a round cap make a lone value a dot.
  return svg("path", {
    class: classesOf("chart-line", layer),
    d: stretches(layer.line)
      .map((rounds) => `M${plot.points(rounds, layer.line).join("L")}h0`)
      .join(""),
    stroke: layer.colour,
    "stroke-dasharray": dashesOf(layer),
  });
}

function labels(plot, layers) {
  const labelled = layers.filter((layer) => !layer.faint && known(layer.anchor)).sort((a, b) => b.anchor - a.anchor);
  const heights = spreadOut(
    labelled.map((layer) => plot.y(layer.anchor)),
    plot.top,
    plot.bottom - 4,
  );
  return labelled.map((layer, index) => {
    const y = heights[index];
    const from = layer.values.length > plot.lastRound ? plot.y(layer.anchor) : y;
    return svg(
      "g",
      { class: classesOf("chart-label", layer) },
      svg("path", { d: `M${plot.right + 2},${from}L${plot.right + 8},${y}h4`, stroke: layer.colour }),
      svg("text", { x: plot.right + LABEL_INSET, y: y + 4 }, fitted(layer, plot.labelRoom)),
    );
  });
}

/** All that stays still while a chart is read, from back to front. */
export const marks = (plot, layers) => [
  axes(plot),
  layers.filter((layer) => layer.low && layer.high).map((layer) => area(plot, layer)),
  layers.filter((layer) => layer.line).map((layer) => line(plot, layer)),
  labels(plot, layers),
];

export function cursorMarks(plot, layers, { cursor, veil }) {
  const x = plot.x(clamp(cursor, 0, plot.lastRound));
  const marked = layers.filter((layer) => !layer.faint && !layer.dimmed && known(layer.line?.[cursor]));
  return [
    veil && svg("rect", { x, y: plot.top - 1, width: plot.right - x + 1, height: plot.bottom - plot.top + 1 }),
    svg("line", { x1: x, x2: x, y1: plot.top - 4, y2: plot.bottom + 4 }),
    marked.map((layer) => svg("circle", { cx: x, cy: plot.y(layer.line[cursor]), r: 3.5, fill: layer.colour })),
  ];
}
