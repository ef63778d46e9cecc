// All that the page shows. Whoever changes it calls `changed`, and each part of the page then draws itself.

import { clamp } from "#dom.js";
import { FILTERS } from "#filters.js";

export const state = {
  /** By id. */
  photos: /** @type {Photo[]} */ ([]),
  /** The ids of all photos, in capture order. */
  order: /** @type {number[]} */ ([]),
  /** Those that the filter lets through. */
  shown: /** @type {number[]} */ ([]),
  counts: /** @type {Record<string, number>} */ ({}),
  filter: "all",
  current: -1,
  selection: /** @type {Set<number>} */ (new Set()),
  view: /** @type {"grid" | "loupe"} */ ("grid"),
  isBeforeHeld: false,
  /** A slider is moving, so pictures must be quick more than sharp. */
  isDrafting: false,
};

/** @type {(() => void)[]} */
const drawers = [];
let isDue = false;
/** Where a selection starts, and where it ends. */
let anchor = -1;
let cursor = -1;
/** Until the user does something, the first photo is the current one, whichever that turns out to be. */
let hasChosen = false;

/** @param {() => void} draw */
export function onChange(draw) {
  drawers.push(draw);
}

export function changed() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    for (const draw of drawers) draw();
  });
}

/** @returns {Photo | undefined} */
export const currentPhoto = () => state.photos[state.current];

export function groupOfCurrent() {
  const group = currentPhoto()?.group;
  return group ? state.order.filter((id) => state.photos[id].group === group) : [];
}

/** @param {Photo[]} photos @param {number[] | null} order */
export function updatePhotos(photos, order) {
  for (const photo of photos) state.photos[photo.id] = photo;
  state.order = order ?? state.order;
  for (const [name, { takes }] of Object.entries(FILTERS))
    state.counts[name] = state.photos.filter(takes).length;
  applyFilter(state.shown);
}

/** @param {string} name */
export function setFilter(name) {
  state.filter = name;
  applyFilter([]);
}

/** @param {number[]} staying They keep their places, so that a photo does not vanish while it is being fixed. */
function applyFilter(staying) {
  const { takes, rank } = FILTERS[state.filter];
  const kept = new Set(staying);
  const ids = state.order.filter((id) => kept.has(id) || takes(state.photos[id]));
  const isSame = ids.length === staying.length;
  if (!rank) state.shown = ids;
  else if (!isSame || !ids.length)
    state.shown = ids.sort((a, b) => rank(state.photos[b]) - rank(state.photos[a]));
  state.selection = state.selection.intersection(new Set(ids));
  if (!hasChosen || !state.selection.has(state.current)) {
    anchor = state.current = state.shown[0] ?? -1;
    state.selection = new Set(state.shown.slice(0, 1));
  }
  changed();
}

/** @param {number} id @param {"only" | "toggle" | "extend"} [how] */
export function select(id, how = "only") {
  hasChosen = true;
  if (!state.shown.includes(id)) setFilter("all");
  if (how === "extend") {
    const [from, to] = [anchor, id].map((each) => Math.max(state.shown.indexOf(each), 0));
    state.selection = new Set(state.shown.slice(Math.min(from, to), Math.max(from, to) + 1));
  } else if (how === "only") {
    state.selection = new Set([id]);
    anchor = id;
  } else if (!state.selection.has(id)) {
    state.selection.add(id);
  } else if (state.selection.size > 1) {
    state.selection.delete(id);
  }
  // The photo that a selection starts from stays the current one: it is the one to copy from.
  if (how === "only" || !state.selection.has(state.current)) [state.current] = state.selection;
  cursor = id;
  changed();
}

/** Where the arrow keys go on from. */
export const cursorOf = () =>
  state.selection.size > 1 && state.selection.has(cursor) ? cursor : state.current;

/** @param {number} steps @param {"only" | "extend"} [how] */
export function move(steps, how) {
  const place = clamp(state.shown.indexOf(cursorOf()) + steps, 0, state.shown.length - 1);
  if (state.shown.length) select(state.shown[place], how);
}

export function selectAll() {
  hasChosen = true;
  state.selection = new Set(state.shown);
  changed();
}

/** @param {"grid" | "loupe"} view */
export function setView(view) {
  hasChosen = true;
  state.view = view;
  changed();
}
