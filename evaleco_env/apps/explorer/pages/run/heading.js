// What the run is, whether it can be trusted, and the ways to its neighbours.

import { compareAddress } from "../site/address.js";
import { assumptionsNotice } from "../site/assumptions.js";
import { differenceBadges, inParts } from "../site/parts.js";
import { canCompare, differencesOf, fullName } from "../site/setups.js";
import { byId, fill, html } from "../static/dom.js";
import { viewQuery } from "./address.js";

const KEEP_FOCUS = "#seed"; // a key changes a closed menu at once, and the next key must still find it

function warn(id, ...sentences) {
  fill(byId(id), html("b", {}, sentences[0]), " ", sentences.slice(1).join(" ")).hidden = false;
}

export function heading(story, index, setup, run) {
  document.title = `${fullName(setup)} · seed ${run.seed} · evaleco`;
  fill(byId("condition"), inParts(setup.condition));
  fill(byId("setup"), html("span", { class: "badge" }, setup.players), differenceBadges(differencesOf(setup)));
  const condition = index.conditions.find(({ name }) => name === setup.condition);
  fill(byId("description"), condition?.description);

  if (story.why_invalid) warn("invalid", "Invalid run.", story.why_invalid, "Do not read it as the model's play.");
  if (!story.complete)
    warn("incomplete", "Incomplete run.", `It has ${story.rounds.length} of ${story.planned_rounds} rounds.`);

  const assumed = assumptionsNotice([setup]);
  fill(byId("assumptions"), assumed).hidden = !assumed;

  byId("compare").hidden = !canCompare(setup);
  byId("compare").href = compareAddress({ setups: [setup.id] });

  let view = null;
  const option = ({ id, seed, fault }) =>
    html("option", { value: id, selected: id === run.id }, `Seed ${seed}`, fault && ` (${fault})`);
  const seed = fill(byId("seed"), setup.runs.map(option));
  let isByKey = false;
  seed.addEventListener("keydown", () => (isByKey = true));
  seed.addEventListener("pointerdown", () => (isByKey = false));
  if (location.hash === KEEP_FOCUS) seed.focus();
  seed.addEventListener("change", () => {
    location.assign(viewQuery(seed.value, story, view) + (isByKey ? KEEP_FOCUS : ""));
    seed.value = run.id; // for when the reader comes back
  });
  return (next) => (view = next);
}
