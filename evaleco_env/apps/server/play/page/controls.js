// Labelled controls. Each tells its caller of a new value.

import { aside, box, hint } from "./parts.js";
import { html } from "./static/dom.js";
import { sum } from "./static/format.js";

export const field = (label, control, help) =>
  box("control", html("label", { class: "field" }, html("span", {}, label), control), help && hint(help));

/** `options` are a table of labels by value, or a list of such pairs. */
export function dropdown(options, chosen, onChange, attributes) {
  const option = ([value, label]) => html("option", { value, selected: value === chosen }, label);
  const items = (Array.isArray(options) ? options : Object.entries(options)).map(option);
  return html("select", { ...attributes, onchange: (event) => onChange?.(event.target.value) }, items);
}

const READ_FROM = { text: "value", number: "valueAsNumber", range: "valueAsNumber", checkbox: "checked" };

/** What is not a number, where one is expected, is passed on as NaN. */
export const input = (type, onInput, attributes) =>
  html("input", { type, ...attributes, oninput: (event) => onInput(event.target[READ_FROM[type]]) });

export const textArea = (attributes, value, onInput) =>
  html("textarea", { rows: 3, ...attributes, oninput: (event) => onInput?.(event.target.value) }, value);

export const tick = (label, checked, onChange) =>
  html("label", { class: "tick" }, input("checkbox", onChange, { checked }), label);

export const button = (label, onclick, attributes) => html("button", { type: "button", ...attributes, onclick }, label);

/** It works once at a time and once for a double click, and `status` tells of a failure. It never loses the focus. */
export function workButton(label, work, status, attributes) {
  async function onClick({ detail: clicks }) {
    if (clicks > 1 || element.ariaDisabled === "true") return;
    element.ariaDisabled = "true";
    await work().catch(status.fail);
    element.ariaDisabled = "false";
  }
  const element = button(label, onClick, attributes);
  return element;
}

/** A slider with its value in words. Its `refresh` asks `write` again, for values that depend on others. */
export function slider(
  { label, help, mark, value, range: [min, max] = [0, 1], step = 0.01, write, disabled },
  onInput,
) {
  const shown = html("b", { "aria-hidden": "true" });
  const handle = input("range", onInput, { min, max, step, value, disabled, "aria-label": label });
  const refresh = () => (handle.ariaValueText = shown.textContent = write(handle.valueAsNumber));
  const title = html("span", {}, mark, label, help && aside(help));
  refresh();
  return Object.assign(html("label", { class: "slider", oninput: refresh }, title, shown, handle), { refresh });
}

/**
 * Sliders that share out a whole: each shows its part of their sum. `levels` has one for each, and is changed.
 * While all are at 0, the whole goes to the part that `takesTheRest`.
 */
export function sharingSliders(levels, parts, write, onInput) {
  const shareOf = (place) => (sum(levels) ? levels[place] / sum(levels) : Number(Boolean(parts[place].takesTheRest)));
  const sliders = parts.map((part, place) =>
    slider({ ...part, value: levels[place], write: () => write(shareOf(place)) }, (level) => {
      levels[place] = level;
      for (const each of sliders) each.refresh();
      onInput?.();
    }),
  );
  return sliders;
}
