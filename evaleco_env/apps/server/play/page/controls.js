// The labelled controls and small parts that the screens are made of.

import { fill, html } from "./static/dom.js";

export const field = (label, control, help) =>
  html(
    "div",
    { class: "control" },
    html("label", { class: "field" }, html("span", {}, label), control),
    help && html("p", { class: "small muted" }, help),
  );

/** A drop-down list of `{ value, label }`. */
export function dropdown(options, value, onChange, attributes) {
  const items = options.map((option) =>
    html("option", { value: option.value, selected: option.value === value }, option.label),
  );
  return html("select", { ...attributes, onchange: (event) => onChange(event.target.value) }, items);
}

export const textBox = (value, onInput, attributes) =>
  html("input", { type: "text", value, ...attributes, oninput: (event) => onInput(event.target.value) });

export const textArea = (value, onInput, attributes) =>
  html("textarea", { rows: 3, ...attributes, oninput: (event) => onInput(event.target.value) }, value);

/** A whole number. What is not one is passed on as NaN. */
export const numberBox = (value, onInput, attributes) =>
  html("input", {
    type: "number",
    step: 1,
    value,
    ...attributes,
    oninput: (event) => onInput(event.target.valueAsNumber),
  });

export const tick = (label, checked, onChange) =>
  html(
    "label",
    { class: "tick" },
    html("input", { type: "checkbox", checked, onchange: (event) => onChange(event.target.checked) }),
    label,
  );

/** A slider with its value in words. `write` is asked again by `refresh`, for values that depend on others. */
export function slider({ label, help, mark, value, range: [min, max], step = 0.01, write, onInput }) {
  const shown = html("b", { "aria-hidden": "true" });
  const input = html("input", { type: "range", min, max, step, value, "aria-label": label });
  const refresh = () => {
    shown.textContent = write(input.valueAsNumber);
    input.setAttribute("aria-valuetext", shown.textContent);
  };
  input.addEventListener("input", () => {
    onInput(input.valueAsNumber);
    refresh();
  });
  refresh();
  const title = html("span", {}, mark, label, help && html("span", { class: "small muted" }, help));
  return { element: html("label", { class: "slider" }, title, shown, input), refresh };
}

/** Sliders that share out a whole: each shows its part of their sum. `levels` is changed in place. */
export function sharingSliders(levels, parts, write, onInput) {
  const shareOf = (key) => levels[key] / (parts.reduce((sum, part) => sum + levels[part.key], 0) || 1);
  const sliders = parts.map(({ key, ...part }) =>
    slider({
      ...part,
      value: levels[key],
      write: () => write(shareOf(key)),
      onInput: (level) => {
        levels[key] = level;
        for (const each of sliders) each.refresh();
        onInput?.(shareOf);
      },
    }),
  );
  return { elements: sliders.map((each) => each.element), shareOf };
}

export const button = (label, onclick, attributes) => html("button", { type: "button", ...attributes, onclick }, label);

export const panel = (title, attributes, ...children) =>
  html(
    "section",
    { "aria-label": title, ...attributes, class: `panel stack ${attributes.class ?? ""}` },
    html("h2", {}, title),
    children,
  );

export function table(headings, rows, attributes) {
  const kind = (column) => column > 0 && "number";
  const cell = (content, column) =>
    html(column ? "td" : "th", { class: kind(column), scope: !column && "row" }, content);
  return html(
    "table",
    attributes,
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        headings.map((text, column) => html("th", { class: kind(column), scope: "col" }, text)),
      ),
    ),
    html(
      "tbody",
      {},
      rows.map(({ cells, ...own }) => html("tr", own, cells.map(cell))),
    ),
  );
}

/** A line that says how something went, and that a screen reader announces. */
export function statusLine() {
  const element = html("div", { class: "status", "aria-live": "polite" });
  const say = (kind, ...content) =>
    fill(element, html("p", { class: `notice ${kind}`, role: kind === "bad" && "alert" }, content));
  return { element, say, clear: () => fill(element), fail: (error) => say("bad", error.message) };
}
