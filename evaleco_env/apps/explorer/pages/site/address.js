// A page's state lives in its address, so that any view can be reloaded or shared.

const RETRY_MILLISECONDS = 1000;

/** `defaults` gives each key, and whether it holds text or a list. */
export function readAddress(defaults) {
  const query = new URLSearchParams(location.search);
  const read = (key, usual) => {
    if (!query.has(key)) return usual;
    return Array.isArray(usual) ? [...new Set(query.get(key).split(",").filter(Boolean))] : query.get(key);
  };
  return Object.fromEntries(Object.entries(defaults).map(([key, usual]) => [key, read(key, usual)]));
}

export function queryOf(state, defaults = {}) {
  const stated = Object.entries(state).filter(([key, value]) => String(value) !== String(defaults[key] ?? ""));
  const query = String(new URLSearchParams(stated)).replaceAll("%2C", ",");
  return query && `?${query}`;
}

let retry;

/** Browsers limit how often it may change: Safari throws, and Chromium ignores the change. */
export function writeAddress(state, defaults) {
  const query = queryOf(state, defaults);
  clearTimeout(retry);
  if (location.search === query && !location.hash) return;
  try {
    history.replaceState(null, "", location.pathname + query);
  } catch {}
  if (location.search !== query) retry = setTimeout(writeAddress, RETRY_MILLISECONDS, state, defaults);
}

/** As a new entry in the browser's history, so that Back returns to the view before. */
export function pushAddress(state, defaults) {
  clearTimeout(retry);
  const query = queryOf(state, defaults);
  if (location.search !== query) history.pushState(null, "", location.pathname + query);
}

export const runAddress = (run, round = "") => `run.html${queryOf({ run: run.id, round })}`;

export const compareAddress = (state) => `compare.html${queryOf(state)}`;

export const toggled = (list, item) => (list.includes(item) ? list.filter((each) => each !== item) : [...list, item]);
