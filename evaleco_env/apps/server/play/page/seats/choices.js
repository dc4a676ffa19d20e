// One move out of a list, as the regulator and the evaluator choose it.

import { html } from "../static/dom.js";

/** A radio button with its meaning, and perhaps a control that completes the move. */
export const choice = ({ label, help, checked, disabled, onChoose }, completion) =>
  html(
    "div",
    { class: "choice" },
    html(
      "label",
      {},
      html("input", { type: "radio", name: "move", checked, disabled, onchange: onChoose }),
      html("span", {}, html("b", {}, label), html("span", { class: "small muted" }, help)),
    ),
    !disabled && completion,
  );

/** Choosing from a move's list also chooses the move. */
export const tickOwner = (control) => control.closest(".choice").querySelector("input").click();
