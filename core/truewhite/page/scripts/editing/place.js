// Reloading the page leads back to the same photo, filter and view.

import { onChange, select, setFilter, setView, state } from "#state.js";

export function keepPlace() {
  /** @type {Pick<typeof state, "current" | "filter" | "view"> | null} */
  let place = JSON.parse(sessionStorage.getItem(location.pathname) ?? "null");
  onChange(() => {
    if (!(place && state.photos[place.current])) return;
    setFilter(place.filter);
    select(place.current);
    setView(place.view);
    place = null;
  });
  addEventListener("pagehide", () => {
    const { current, filter, view } = state;
    sessionStorage.setItem(location.pathname, JSON.stringify({ current, filter, view }));
  });
}
