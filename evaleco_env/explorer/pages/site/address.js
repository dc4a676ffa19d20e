// A page's state lives in its address, so that any view can be reloaded or shared.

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

export const writeAddress = (state, defaults) => history.replaceState(null, "", location.pathname + queryOf(state, defaults));

export const runAddress = (run, round = "") => `run.html${queryOf({ run: run.id, round })}`;

export const compareAddress = (state) => `compare.html${queryOf(state)}`;

export const toggled = (list, item) => (list.includes(item) ? list.filter((each) => each !== item) : [...list, item]);
