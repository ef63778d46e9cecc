// The addresses of the pictures. The server makes each one, so the page holds no colour maths.

import { clamp } from "#dom.js";
import { currentLook } from "#editing/looks.js";
import { state } from "#state.js";

/** What the sliders show, until the server has saved it. @type {Map<number, Decision>} */
export const drafts = new Map();

/** The side of a large picture. It changes in steps, as each size means reading the photo again. */
export function largeSide() {
  const pixels = Math.max(innerWidth * 0.8, innerHeight) * devicePixelRatio;
  return clamp(Math.ceil(pixels / 256) * 256, 768, 3072);
}

/** @param {Photo} photo */
export const decisionOf = (photo) => drafts.get(photo.id) ?? photo.decision ?? photo.proposal;

/** Decisions that look the same get the same address. @param {Photo} photo @param {Decision} chosen @param {Size} size */
export function addressOf(photo, chosen, size) {
  const decision = { ...chosen, choice: "automatic", same_as: null };
  const side = size === "draft" || size === "large" ? largeSide() : 0;
  const look = photo.isRaw ? currentLook() : "plain";
  const fields = { photo: photo.id, revision: photo.revision, size, side, decision, look };
  return `picture?of=${encodeURIComponent(JSON.stringify(fields))}`;
}

/** @type {Pictures} */
export function pictures(photo, moment, size) {
  if (!(photo.proposal && photo.asShot)) return null;
  // The filmstrip waits for the slider to rest, so that the large picture can follow it.
  const isWaiting = size === "thumbnail" && state.view === "loupe";
  const after = (isWaiting ? photo.decision : decisionOf(photo)) ?? photo.proposal;
  return addressOf(photo, moment === "before" ? photo.asShot : after, size);
}
