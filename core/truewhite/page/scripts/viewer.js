// The parts that a review and a report share, and the keys for looking.

import { startChart } from "#chart.js";
import { addCommands } from "#commands.js";
import { lightOf, verdictOf } from "#describe.js";
import { byId, make, setText } from "#dom.js";
import { FILTERS } from "#filters.js";
import { Grid } from "#grid.js";
import { Loupe } from "#loupe.js";
import {
  currentPhoto,
  groupOfCurrent,
  move,
  onChange,
  selectAll,
  setFilter,
  setView,
  state,
} from "#state.js";

const PAN = 160; // pixels
/** @type {Record<string, [number, number]>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
export const SHIFTED_ARROWS = Object.keys(ARROWS).map((key) => `Shift+${key}`);
/** @param {string} key */
export const directionOf = (key) => ARROWS[key.replace("Shift+", "")];

/** @param {Pictures} pictures @param {{hasFullSize: boolean}} options */
export function startViewer(pictures, { hasFullSize }) {
  onChange(drawDetails); // first, as it sets the layout that the others measure
  const [grid, loupe] = [new Grid(pictures), new Loupe(pictures)];
  startChart();
  startFilters();
  addCommands("Move", movingCommands(grid));
  addCommands("Look", [...lookingCommands(loupe), ...(hasFullSize ? zoomingCommands(loupe) : [])]);
  byId("zoom").hidden = !hasFullSize;
  byId("grid").focus();
  return { grid, loupe };
}

function drawDetails() {
  const photo = currentPhoto();
  document.body.dataset.view = state.view;
  setText(byId("name"), photo?.name ?? "");
  setText(byId("light"), photo ? lightOf(photo) : "");
  setText(byId("verdict"), photo ? verdictOf(photo, groupOfCurrent().length) : "");
  byId("verdict").classList.toggle("is-flag", !!(photo?.isUnsure || photo?.problem));
}

function startFilters() {
  for (const [name, { label }] of Object.entries(FILTERS)) {
    const count = make("small");
    const button = make("button", { type: "button", className: "quiet" }, label, count);
    button.dataset.command = `filter-${name}`;
    byId("filters").append(button);
    addCommands("", [
      { name: `filter-${name}`, run: () => setFilter(name), isOn: () => state.filter === name },
    ]);
    onChange(() => setText(count, FILTERS[name].rank ? "" : String(state.counts[name] ?? "")));
  }
}

/** @param {Grid} grid @returns {Command[]} */
function movingCommands(grid) {
  /** @param {string} key */
  const stepsOf = (key) => directionOf(key)[0] + directionOf(key)[1] * grid.columns;
  /** @param {string} key */
  const nextFilter = (key) => {
    const names = Object.keys(FILTERS);
    setFilter(names.at((names.indexOf(state.filter) + (key === "F" ? 1 : -1)) % names.length) ?? "all");
  };
  return [
    { label: "Another photo", keys: Object.keys(ARROWS), run: (key) => move(stepsOf(key)) },
    {
      label: "First, last",
      keys: ["Home", "End"],
      run: (key) => move(key === "Home" ? -Infinity : Infinity),
    },
    {
      keys: ["PageUp", "PageDown"],
      run: (key) => move((key === "PageUp" ? -1 : 1) * Math.max(grid.onScreen.length - grid.columns, 1)),
    },
    {
      label: "Select more",
      keys: SHIFTED_ARROWS,
      shownKeys: ["Shift+arrows"],
      run: (key) => move(stepsOf(key), "extend"),
    },
    { label: "Select all", keys: ["Ctrl+A"], run: selectAll },
    {
      label: "Large",
      keys: ["Enter", "Space", "E"],
      run: (key) => setView(key === "Space" && state.view === "loupe" ? "grid" : "loupe"),
    },
    { name: "grid", label: "Grid", keys: ["Escape", "G"], run: () => setView("grid") },
    { label: "Next, previous filter", keys: ["F", "Shift+F"], run: nextFilter },
    {
      name: "keys",
      label: "These keys",
      keys: ["?"],
      run: () => byId("keys", HTMLDialogElement).showModal(),
    },
  ];
}

/** @param {Loupe} loupe @returns {Command[]} */
function lookingCommands(loupe) {
  /** @param {Compare} name @param {string} [label] @param {string[]} [keys] @returns {Command} */
  const comparing = (name, label, keys) => ({
    name,
    label,
    keys,
    run: () => {
      loupe.compare = loupe.compare === name && state.view === "loupe" ? "after" : name;
      setView("loupe");
    },
    isOn: () => loupe.compare === name && !state.isBeforeHeld,
  });
  /** @param {boolean} isHeld */
  const holdBefore = (isHeld) => () => {
    state.isBeforeHeld = isHeld;
  };
  const hidePanels = () => {
    document.body.classList.toggle("is-bare", state.view === "grid" || undefined);
    setView("loupe");
  };
  return [
    comparing("after"),
    {
      name: "before",
      label: "Before, while held",
      keys: ["B", "\\"],
      run: holdBefore(true),
      release: holdBefore(false),
      isOn: () => state.isBeforeHeld,
    },
    comparing("side-by-side", "Side by side", ["Y"]),
    comparing("wipe", "Wipe", ["D"]),
    { label: "Move the wipe", keys: [",", "."], run: (key) => loupe.moveWipe(key === "," ? -0.05 : 0.05) },
    { name: "panels", label: "Hide or show the panels", keys: ["H"], run: hidePanels },
  ];
}

/** @param {Loupe} loupe @returns {Command[]} */
function zoomingCommands(loupe) {
  const zoom = () => {
    loupe.isZoomed = !loupe.isZoomed;
    setView("loupe");
  };
  return [
    {
      name: "zoom",
      label: "Zoom to 100%",
      keys: ["Z"],
      run: zoom,
      isEnabled: () => loupe.canZoom,
      isOn: () => loupe.isZoomed,
    },
    {
      label: "Pan at 100%",
      keys: SHIFTED_ARROWS,
      shownKeys: ["Shift+arrows"],
      run: (key) => loupe.pan(PAN * directionOf(key)[0], PAN * directionOf(key)[1]),
      isEnabled: () => loupe.isZoomed,
    },
  ];
}
