// One large picture, before or after. It shows the best that it has at once, and fetches what is better.

import { make } from "#dom.js";
import { changed, state } from "#state.js";

const KEPT = 6;
/** Milliseconds to wait before asking for what takes long, in case the user is only passing through. */
const PATIENCE = { newPhoto: 50, full: 200 };

/** @typedef {{address: string, image: HTMLImageElement, loaded: Promise<void>, isReady: boolean, error?: string}} Load */

export class Layer {
  /** Whether it shows the last size that it was asked for. */
  isFinal = false;
  isLarge = false;
  error = "";
  /** The oldest first. @type {Map<string, Load>} */
  #loads = new Map();
  /** @type {{id: number, image: HTMLImageElement} | null} */
  #shown = null;
  /** @type {{id: number, size: Size, address: string} | null} */
  #awaited = null;
  #timer = 0;
  /** The address of the one whole photo that is kept: each takes a hundred megabytes or more. */
  #full = "";
  #pane;
  #moment;
  #pictures;

  /** @param {HTMLElement} pane @param {Moment} moment @param {Pictures} pictures */
  constructor(pane, moment, pictures) {
    this.#pane = pane;
    this.#moment = moment;
    this.#pictures = pictures;
  }

  /** @param {Photo | undefined} photo @param {boolean} needsFull */
  show(photo, needsFull) {
    /** @type {Size[]} */
    const sizes =
      state.isDrafting && this.#moment === "after" ? ["draft"] : needsFull ? ["large", "full"] : ["large"];
    const addresses = sizes.flatMap((size) => (photo && this.#pictures(photo, this.#moment, size)) ?? []);
    const loads = addresses.map((address) => this.#loads.get(address));
    const best = loads.findLastIndex((load) => load?.isReady);
    const isNew = this.#shown?.id !== photo?.id;
    this.isFinal = best === addresses.length - 1;
    this.isLarge = best >= 0;
    this.error = loads[best + 1]?.error ?? "";
    if (!(photo && addresses.length)) return this.#put(null);

    const ready = loads[best];
    if (ready) {
      this.#put({ id: photo.id, image: this.#load(ready.address).image });
    } else if (isNew) {
      const src = this.#pictures(photo, this.#moment, "thumbnail") ?? "";
      this.#put({ id: photo.id, image: make("img", { src, alt: this.#moment }) });
    }
    if (this.isFinal || this.error) return;
    const size = sizes[best + 1];
    this.#ask(
      { id: photo.id, size, address: addresses[best + 1] },
      size === "full" ? PATIENCE.full : isNew ? PATIENCE.newPhoto : 0,
    );
  }

  /** Fetch a picture that may be wanted next. @param {Photo} photo @returns Whether that is over. */
  prepare(photo) {
    const address = this.#pictures(photo, this.#moment, "large");
    const load = address ? (this.#loads.get(address) ?? this.#load(address)) : null;
    return !load || load.isReady || !!load.error;
  }

  /** @param {{id: number, size: Size, address: string}} wanted @param {number} delay */
  #ask(wanted, delay) {
    const awaited = this.#awaited;
    // While a slider moves, one picture is on its way at a time, and it is shown even if the slider has moved on.
    if (awaited?.address === wanted.address || (awaited?.id === wanted.id && awaited.size === "draft"))
      return;
    this.#awaited = wanted;
    clearTimeout(this.#timer);
    const fetchIt = async () => {
      const load = this.#load(wanted.address);
      await load.loaded;
      if (wanted.size !== "large" && this.#awaited !== wanted) this.#loads.delete(wanted.address);
      if (this.#awaited !== wanted) return;
      this.#awaited = null;
      if (wanted.size === "draft" && load.isReady && this.#shown?.id === wanted.id)
        this.#put({ id: wanted.id, image: load.image });
      changed();
    };
    if (delay) this.#timer = setTimeout(fetchIt, delay);
    else fetchIt();
    if (wanted.size === "full") {
      this.#loads.delete(this.#full);
      this.#full = wanted.address;
    }
  }

  /** @param {string} address */
  #load(address) {
    const load = this.#loads.get(address) ?? startLoading(address, this.#moment);
    this.#loads.delete(address);
    this.#loads.set(address, load);
    for (const old of [...this.#loads.keys()].slice(0, -KEPT)) this.#loads.delete(old);
    return load;
  }

  /** @param {{id: number, image: HTMLImageElement} | null} shown */
  #put(shown) {
    if (shown?.image !== this.#shown?.image) {
      this.#shown?.image.remove();
      if (shown) this.#pane.prepend(shown.image);
    }
    this.#shown = shown;
  }
}

/** @param {string} address @param {string} alt */
function startLoading(address, alt) {
  const image = make("img", { src: address, alt });
  const finish = async () => {
    // Decoding ahead would cost a draft a frame. It fails for the largest pictures, which still show.
    if (state.isDrafting)
      await new Promise((resolve) => Object.assign(image, { onload: resolve, onerror: resolve }));
    else await image.decode().catch(() => {});
    if (image.naturalWidth) load.isReady = true;
    else load.error = await reasonFor(address);
    changed();
  };
  /** @type {Load} */
  const load = { address, image, isReady: false, loaded: finish() };
  return load;
}

/** An image does not tell why it failed, so ask again. @param {string} address */
async function reasonFor(address) {
  const response = await fetch(address).catch(() => null);
  return response?.status === 400 ? response.text() : "This picture could not be loaded.";
}
