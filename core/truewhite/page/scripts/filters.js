/** Accepting a photo is no edit. @param {Photo} photo */
export function isEdited({ decision }) {
  return !!decision && (decision.choice !== "automatic" || isAdjusted(decision));
}

/** @param {Decision} decision */
export const isAdjusted = ({ warmth, tint, strength }) => warmth !== 0 || tint !== 0 || strength !== 1;

/** @param {Photo} photo */
export const isDecided = (photo) => photo.method === "review";

/**
 * Photos are in capture order, unless a filter has a `rank`: then the highest comes first.
 * @type {Record<string, {label: string, takes: (photo: Photo) => boolean, rank?: (photo: Photo) => number}>}
 */
export const FILTERS = {
  all: { label: "All", takes: () => true },
  unsure: { label: "Worth a look", takes: (photo) => !!photo.isUnsure },
  changed: { label: "Changed most", takes: (photo) => !!photo.change, rank: (photo) => photo.change ?? 0 },
  unchanged: { label: "Unchanged", takes: (photo) => photo.change === 0 },
  edited: {
    label: "Edited by me",
    // A report tells only that there was a decision.
    takes: (photo) => (photo.decision === undefined ? isDecided(photo) : isEdited(photo)),
  },
  problems: { label: "Failed or skipped", takes: (photo) => !!photo.problem },
};
