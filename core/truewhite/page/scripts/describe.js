// A photo in words.

import { signed } from "#dom.js";
import { isAdjusted, isDecided, isEdited } from "#filters.js";

const CHOICES = {
  automatic: "Accepted",
  "as-shot": "Left as shot",
  alternative: "You chose an alternative",
  grey: "Balanced on something grey",
  pasted: "Copied from another photo",
  faded: "Restored as a faded print",
};
const REPAIRS = { mixed: "Two lights", faded: "Restored" };
/** @type {Record<string, string>} */
const METHODS = {
  review: "Decided in a review",
  reference: "From the reference photo",
  table: "From the table",
  "mixed-light": "Corrected for two lights",
  faded: CHOICES.faded,
};

/** @param {string} text */
export const asSentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

/** The bluest casts are past any temperature. @param {number} temperature @param {number} step */
export const inKelvin = (temperature, step) =>
  temperature > 50000 ? "> 50000 K" : `${Math.round(temperature / step) * step} K`;

/** A JPEG's temperature is that of its cast, so one that is left alone has none to tell. @param {Photo} photo */
export function temperatureOf({ temperature, change, isRaw, repair }) {
  if (temperature === undefined) return "";
  if (repair) return REPAIRS[repair];
  return isRaw || change ? inKelvin(temperature, 10) : "Unchanged";
}

/** @param {Photo} photo */
export function lightOf(photo) {
  const temperature = temperatureOf(photo);
  return temperature.endsWith("K") ? `${temperature}, tint ${signed(photo.tint ?? 0)}` : temperature;
}

/** @param {Photo} photo */
export function badgeOf(photo) {
  if (photo.problem) return photo.problem === "failed" ? "Failed" : "Skipped";
  if (photo.isUnsure) return "Worth a look";
  if (!photo.decision) return isDecided(photo) ? "Decided" : "";
  return isEdited(photo) ? "Edited" : "✓";
}

/** @param {Photo} photo @param {number} [grouped] How many photos its group has. */
export function verdictOf(photo, grouped = 0) {
  if (photo.problem) return `${badgeOf(photo)}: ${photo.message}`;
  if (!photo.method) return "Reading…";
  const group = grouped > 1 ? `in a group of\u00a0${grouped}` : null;
  const mixed = photo.seemsMixed ? "it seems to have two lights" : null;
  return [originOf(photo), photo.decision ? null : photo.message, mixed, group]
    .flatMap((part) => (part ? asSentence(part) : []))
    .join(" ");
}

/** @param {Photo} photo */
function originOf({ decision, method = "", risk, uncertainty, isUnsure }) {
  if (decision && isAdjusted(decision))
    return decision.choice === "automatic" ? "Adjusted" : `${CHOICES[decision.choice]}, then adjusted`;
  if (decision) return CHOICES[decision.choice];
  const origin = isUnsure
    ? "Worth a look"
    : (METHODS[method] ?? (method === "auto" ? "Automatic" : `By the method ${method}`));
  if (typeof risk === "number") return `${origin}: ${Math.round(100 * risk)}% risk of a wrong result`;
  if (!uncertainty) return origin;
  return `${origin}: ${isUnsure ? "it may be off by up to" : "likely right to within"} ${Math.round(uncertainty)}°`;
}
