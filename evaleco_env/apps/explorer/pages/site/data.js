// Loading the site's data, and saying so when that fails.

import { byId, fill } from "../static/dom.js";

const VERSIONS = { site_version: 1, frames_version: 1 };

async function load(path, format = "site_version") {
  const response = await fetch(path, { cache: "no-cache" }).catch(() => null);
  if (!response?.ok) throw new Error(`${path} could not be loaded (${response ? `status ${response.status}` : "no connection"}).`);
  const content = await response.json().catch(() => null);
  if (content?.[format] !== VERSIONS[format]) throw new Error(`${path} is damaged, or from another version.`);
  return content;
}

/** All that the run page shows of a run. */
export const loadFrames = (run) => load(`data/${run.id}.json`, "frames_version");

const series = new Map();

/** The rounds of each run that counts in a set-up: [{id, seed, market, providers}]. */
export async function loadSeries(setup) {
  if (!series.has(setup.id)) series.set(setup.id, (await load(`data/setups/${setup.id}.json`)).runs);
  return series.get(setup.id);
}

export function showFailure(error) {
  const status = fill(byId("status"), `${error.message} Try again, or build the site again.`);
  status.classList.add("bad");
  status.hidden = false;
}

/** Start a page with the site's index. */
export async function openPage(start) {
  try {
    const index = await load("data/index.json");
    byId("status").hidden = true;
    byId("content").hidden = false;
    await start(index);
  } catch (error) {
    showFailure(error);
  }
}
