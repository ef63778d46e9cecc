// One photo, as large as the window or at 100%, alone or with how it was shot.

import { verdictOf } from "#describe.js";
import { byId, clamp, setText } from "#dom.js";
import { Layer } from "#layer.js";
import { changed, currentPhoto, move, onChange, state } from "#state.js";

const SWIPE = 60; // pixels
const CLICK = 5;
const DOUBLE_CLICK = 400; // milliseconds
const SAME_SPOT = 10; // pixels
const SOFT = 1.3; // a picture that is enlarged more than this is replaced by the whole photo

export class Loupe {
  /** @type {Compare} */
  compare = "after";
  isZoomed = false;
  /** A tool that takes the next click, as a share of the photo's width and height. @type {((x: number, y: number) => void) | null} */
  onPoint = null;
  /** What to tell the user of that tool. */
  hint = "";
  #wipe = 0.5;
  #pointed = { x: 0, y: 0, timeStamp: -DOUBLE_CLICK };
  /** The point of the photo that is in the middle at 100%. */
  #middle = { x: 0.5, y: 0.5 };
  #stage = byId("stage");
  #after;
  #before;

  /** @param {Pictures} pictures */
  constructor(pictures) {
    this.#after = new Layer(byId("after"), "after", pictures);
    this.#before = new Layer(byId("before"), "before", pictures);
    onChange(() => this.#draw());
    new ResizeObserver(changed).observe(this.#stage);
    this.#stage.addEventListener("pointerdown", (event) => this.#drag(event));
  }

  get canZoom() {
    return !!currentPhoto()?.width;
  }

  /** @param {number} step As a share of the width. */
  moveWipe(step) {
    this.#wipe = clamp(this.#wipe + step, 0, 1);
  }

  /** @param {number} right @param {number} down In pixels of the page. */
  pan(right, down) {
    const { width, height } = this.frame();
    const pane = byId("after").getBoundingClientRect();
    /** @param {number} at @param {number} visible */
    const within = (at, visible) => clamp(at, Math.min(visible / 2, 0.5), Math.max(1 - visible / 2, 0.5));
    this.#middle = {
      x: within(this.#middle.x + right / width, pane.width / width),
      y: within(this.#middle.y + down / height, pane.height / height),
    };
  }

  /** Where the whole photo lies on the page, also past the edges of its pane. @param {string} [paneId] */
  frame(paneId = "after") {
    const pane = byId(paneId).getBoundingClientRect();
    const { width = 3, height = 2 } = currentPhoto() ?? {};
    const scale = this.isZoomed ? 1 / devicePixelRatio : Math.min(pane.width / width, pane.height / height);
    const { x, y } = this.isZoomed ? this.#middle : { x: 0.5, y: 0.5 };
    const [left, top] = [
      pane.x + pane.width / 2 - x * width * scale,
      pane.y + pane.height / 2 - y * height * scale,
    ];
    return new DOMRect(left, top, width * scale, height * scale);
  }

  #draw() {
    const [photo, stage] = [currentPhoto(), this.#stage];
    if (state.view !== "loupe") {
      this.isZoomed = false;
      return;
    }
    const compare = state.isBeforeHeld ? "before" : this.compare;
    const { width = 3, height = 2 } = photo ?? {};
    const [across, down] = [stage.clientWidth / width, stage.clientHeight / height];
    stage.dataset.compare = compare;
    stage.classList.toggle("is-stacked", Math.min(across, down / 2) > Math.min(across / 2, down));
    stage.classList.toggle("can-zoom", this.canZoom);
    stage.classList.toggle("is-zoomed", this.isZoomed && this.canZoom);
    stage.classList.toggle("is-picking", !!this.onPoint);
    stage.style.setProperty("--wipe", `${100 * this.#wipe}%`);
    if (this.isZoomed) this.#placeZoomed();

    // Without demosaicing, a RAW file gives only half its width, which a small one or a fine screen would show.
    const isSoft = !!photo?.isRaw && this.frame().width * devicePixelRatio > (SOFT * width) / 2;
    const needsFull = this.canZoom && (this.isZoomed || isSoft);
    this.#after.show(photo, needsFull);
    if (compare !== "after") this.#before.show(photo, needsFull);
    if (photo && this.#after.isLarge && !state.isDrafting) this.#prepare(photo, compare !== "after");

    const hasPicture = !!byId("after").querySelector("img");
    const waiting = this.isZoomed && !this.#after.isFinal ? "Loading the full size…" : "";
    setText(
      byId("stage-note"),
      this.#after.error || (photo && !hasPicture ? verdictOf(photo) : this.hint || waiting),
    );
    setText(byId("position"), photo ? `${state.shown.indexOf(photo.id) + 1} of ${state.shown.length}` : "");
  }

  #placeZoomed() {
    this.pan(0, 0);
    const [frame, pane] = [this.frame(), byId("after").getBoundingClientRect()];
    const place = {
      left: Math.round(frame.x - pane.x),
      top: Math.round(frame.y - pane.y),
      width: frame.width,
      height: frame.height,
    };
    for (const [name, value] of Object.entries(place))
      this.#stage.style.setProperty(`--${name}`, `${value}px`);
  }

  /** One picture at a time, the likeliest first. @param {Photo} photo @param {boolean} isComparing */
  #prepare(photo, isComparing) {
    const place = state.shown.indexOf(photo.id);
    const [next, previous, afterNext] = [1, -1, 2].map((step) => state.photos[state.shown[place + step]]);
    /** @param {Photo | undefined} each */
    const isPrepared = (each) =>
      !each || (this.#after.prepare(each) && (!isComparing || this.#before.prepare(each)));
    return isPrepared(next) && this.#before.prepare(photo) && isPrepared(afterNext) && isPrepared(previous);
  }

  /** @param {PointerEvent} start */
  #drag(start) {
    if (start.button) return;
    const [isWipe, dragging] = [start.target === byId("wipe"), new AbortController()];
    const paneId = start.target instanceof Element && start.target.closest("#before") ? "before" : "after";
    let [last, farthest] = [start, 0];
    this.#stage.setPointerCapture(start.pointerId);
    /** @param {PointerEvent} event */
    const follow = (event) => {
      farthest = Math.max(farthest, Math.hypot(event.x - start.x, event.y - start.y));
      if (isWipe) this.moveWipe((event.x - last.x) / byId("after").clientWidth);
      else if (this.isZoomed) this.pan(last.x - event.x, last.y - event.y);
      last = event;
      changed();
    };
    /** @param {PointerEvent} event */
    const finish = (event) => {
      if (isWipe) return;
      if (farthest < CLICK) this.#click(event, paneId);
      else if (!this.isZoomed && Math.abs(event.x - start.x) > SWIPE) move(Math.sign(start.x - event.x));
    };
    this.#stage.addEventListener("pointermove", follow, dragging);
    this.#stage.addEventListener("pointerup", finish, dragging);
    this.#stage.addEventListener("lostpointercapture", () => dragging.abort(), dragging);
  }

  /** @param {PointerEvent} event @param {string} paneId */
  #click(event, paneId) {
    const frame = this.frame(paneId);
    const [x, y] = [(event.x - frame.x) / frame.width, (event.y - frame.y) / frame.height];
    const last = this.#pointed;
    const isNear = Math.hypot(event.x - last.x, event.y - last.y) < SAME_SPOT;
    if (isNear && event.timeStamp < last.timeStamp + DOUBLE_CLICK) return;
    if (!this.onPoint) {
      this.isZoomed = !this.isZoomed && this.canZoom;
      this.#middle = { x, y };
    } else if (clamp(x, 0, 1) === x && clamp(y, 0, 1) === y) {
      this.onPoint(x, y);
      this.#pointed = event;
    }
    changed();
  }
}
