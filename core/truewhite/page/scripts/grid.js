// The grid, which is also the filmstrip. Only the tiles in sight exist, so thousands of photos scroll smoothly.

import { badgeOf, temperatureOf } from "#describe.js";
import { byId, make, setText } from "#dom.js";
import { currentPhoto, cursorOf, onChange, select, setView, state } from "#state.js";

const GAP = 6;
const STRIP_TILE = { width: 104, height: 76 };

class Tile {
  image = make("img", { alt: "", draggable: false, decoding: "async" });
  reason = make("p", { className: "reason" });
  name = make("bdi");
  figure = make("span", { className: "figure" });
  badge = make("span", { className: "badge" });
  element = make(
    "div",
    { className: "tile", role: "option" },
    this.image,
    this.reason,
    make("span", { className: "name" }, this.name),
    this.figure,
    this.badge,
  );

  /** @param {Photo} photo @param {string | null} picture */
  show(photo, picture) {
    const { element, image } = this;
    element.id = `photo-${photo.id}`;
    element.dataset.id = String(photo.id);
    element.title = photo.name;
    element.ariaSelected = String(state.selection.has(photo.id));
    element.classList.toggle("is-current", photo.id === state.current);
    element.classList.toggle("is-in-group", !!photo.group && photo.group === currentPhoto()?.group);
    image.hidden = !picture;
    if (picture && image.getAttribute("src") !== picture) image.src = picture;
    setText(this.reason, picture ? "" : (photo.message ?? ""));
    setText(this.name, photo.name);
    setText(this.figure, temperatureOf(photo));
    setText(this.badge, badgeOf(photo));
    this.badge.classList.toggle("is-flag", !!(photo.isUnsure || photo.problem));
  }

  remove() {
    this.image.removeAttribute("src"); // withdraws its request
    this.element.remove();
  }
}

export class Grid {
  /** The ids of the photos in sight. @type {number[]} */
  onScreen = [];
  columns = 1;
  #element = byId("grid");
  #holder = byId("tiles");
  /** @type {Map<number, Tile>} */
  #tiles = new Map();
  #followed = "";
  #pictures;

  /** @param {Pictures} pictures */
  constructor(pictures) {
    this.#pictures = pictures;
    const draw = () => this.#draw();
    onChange(draw);
    new ResizeObserver(draw).observe(this.#element);
    this.#element.addEventListener("scroll", draw);
    this.#element.addEventListener("click", (event) => this.#click(event));
    this.#element.addEventListener("dblclick", () => setView("loupe"));
    this.#element.addEventListener(
      "wheel",
      ({ deltaY }) => this.#element.scrollBy(deltaY * Number(state.view === "loupe"), 0),
      { passive: true },
    );
  }

  /** @param {MouseEvent} event */
  #click({ target, shiftKey, ctrlKey, metaKey }) {
    const tile = target instanceof Element ? target.closest(".tile") : null;
    if (!(tile instanceof HTMLElement)) return;
    const how = shiftKey ? "extend" : ctrlKey || metaKey ? "toggle" : "only";
    select(Number(tile.dataset.id), how);
    // Where the panel has no room beside the grid, selecting alone would do nothing.
    if (how === "only" && !byId("panel").checkVisibility()) setView("loupe");
  }

  #draw() {
    const [element, isStrip] = [this.#element, state.view === "loupe"];
    const room = element.clientWidth - GAP;
    this.columns = isStrip ? 1 : Math.max(2, Math.floor(room / 205));
    const width = isStrip ? STRIP_TILE.width : Math.floor(room / this.columns) - GAP;
    const height = isStrip ? STRIP_TILE.height : Math.round(0.7 * width + 24);
    // A line is a row of the grid, or one tile of the filmstrip.
    const [pitch, window] = isStrip
      ? [width + GAP, element.clientWidth]
      : [height + GAP, element.clientHeight];
    const length = `${Math.ceil(state.shown.length / this.columns) * pitch + GAP}px`;
    Object.assign(
      this.#holder.style,
      isStrip ? { width: length, height: "1px" } : { width: "", height: length },
    );
    byId("empty").hidden = state.shown.length > 0;

    const axis = isStrip ? "scrollLeft" : "scrollTop";
    const place = state.shown.indexOf(cursorOf());
    const followed = [cursorOf(), state.view, state.filter, this.columns, window > 0].join();
    if (followed !== this.#followed) {
      const start = Math.floor(place / this.columns) * pitch;
      const margin = isStrip ? Math.min(2 * pitch, (window - pitch) / 2) : 0;
      element[axis] = Math.max(
        Math.min(element[axis], start - margin),
        start + pitch + GAP + margin - window,
      );
      this.#followed = followed;
    }

    const first = Math.floor(element[axis] / pitch) * this.columns;
    const end = Math.ceil((element[axis] + window) / pitch) * this.columns;
    this.onScreen = state.shown.slice(first, end);
    const from = Math.max(first - this.columns, 0);
    const near = state.shown.slice(from, end + this.columns);
    for (const [id, tile] of this.#tiles) {
      if (near.includes(id)) continue;
      tile.remove();
      this.#tiles.delete(id);
    }
    for (const [offset, id] of near.entries()) {
      const tile = this.#tiles.get(id) ?? this.#add(id);
      const along = GAP + Math.floor((from + offset) / this.columns) * pitch;
      const across = GAP + ((from + offset) % this.columns) * (width + GAP);
      const [left, top] = isStrip ? [along, across] : [across, along];
      Object.assign(tile.element.style, {
        left: `${left}px`,
        top: `${top}px`,
        width: `${width}px`,
        height: `${height}px`,
      });
      const moment = state.isBeforeHeld && !isStrip ? "before" : "after";
      tile.show(state.photos[id], this.#pictures(state.photos[id], moment, "thumbnail"));
    }
    element.setAttribute("aria-activedescendant", `photo-${cursorOf()}`);
  }

  /** @param {number} id */
  #add(id) {
    const tile = new Tile();
    this.#tiles.set(id, tile);
    this.#holder.append(tile.element);
    return tile;
  }
}
