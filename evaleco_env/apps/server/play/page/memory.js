// What this tab remembers. It outlasts a reload, unless the browser forbids that.
//
// "shown" and "started" are the `{ id, address }` of the game last shown and last started. "draft" is the address of
// the set-up last shown.

const store = (() => {
  try {
    return sessionStorage;
  } catch {
    return {};
  }
})();

export const recall = (key) => JSON.parse(store[`evaleco ${key}`] ?? null);

export const remember = (key, value) => (store[`evaleco ${key}`] = JSON.stringify(value));
