// One run, round by round. A view is { round, playing, speed, actor, chart }.
// Each part is given the story and a way to change the view, and returns the function that shows a view.

import { loadFrames, openPage } from "../site/data.js";
import { byId } from "../static/dom.js";
import { actorPanel } from "./actor.js";
import { address, viewInAddress } from "./address.js";
import { board, rotation } from "./benchmarks.js";
import { charts, facts } from "./charts.js";
import { controls } from "./controls.js";
import { heading } from "./heading.js";
import { mechanisms } from "./mechanisms.js";
import { chronicle, frontPage } from "./news.js";
import { stage } from "./stage.js";
import { Story } from "./story.js";
import { tables } from "./tables.js";

const PARTS = [controls, stage, frontPage, actorPanel, charts, mechanisms, facts, tables, board, rotation, chronicle];

/** Only an id that the index lists is ever fetched. */
function findRun(index) {
  const id = new URLSearchParams(location.search).get("run");
  for (const setup of index.setups) {
    const run = setup.runs.find((each) => each.id === id);
    if (run) return { setup, run };
  }
  throw new Error(id ? `This site has no run called “${id}”.` : "The address names no run.");
}

openPage(async (index) => {
  byId("content").hidden = true;
  const { setup, run } = findRun(index);
  const story = new Story(await loadFrames(run));
  byId("content").hidden = false;

  let view = { ...viewInAddress(story), playing: false };
  const parts = [
    heading(story, index, setup, run),
    ...PARTS.map((part) => part(story, change)),
    address(run.id, story),
  ];
  function change(changes) {
    view = { ...view, ...changes };
    for (const show of parts) show(view);
  }
  change({});
});
