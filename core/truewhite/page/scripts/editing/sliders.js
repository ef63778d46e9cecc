// Warmth, tint and strength. A move is a draft until the slider or the key is let go.

import { addCommands } from "#commands.js";
import { byId, clamp, setText, signed } from "#dom.js";
import { edit, whenSaved } from "#editing/edits.js";
import { decisionOf, drafts } from "#editing/pictures.js";
import { changed, currentPhoto, onChange, state } from "#state.js";

const WITH_SHIFT = 4; // steps

/** @type {{name: "warmth" | "tint" | "strength", label: string, keys: string[], step: number, rest: number, text: (value: number) => string}[]} */
const SLIDERS = [
  { name: "warmth", label: "Cooler, warmer", keys: ["J", "K"], step: 3, rest: 0, text: signed },
  { name: "tint", label: "Greener, pinker", keys: ["U", "I"], step: 2, rest: 0, text: signed },
  {
    name: "strength",
    label: "Weaker, stronger",
    keys: ["N", "M"],
    step: 0.05,
    rest: 1,
    text: (value) => `${Math.round(100 * value)}%`,
  },
];

/** Where the sliders stood before the moves that are not sent yet, by photo. @type {Map<number, Decision>} */
const unsent = new Map();

function currentDecision() {
  const photo = currentPhoto();
  return photo?.proposal && decisionOf(photo);
}

/** @param {string} name @param {number} value */
function draft(name, value) {
  const decision = currentDecision();
  if (!decision) return;
  drafts.set(state.current, { ...decision, [name]: value });
  if (!unsent.has(state.current)) unsent.set(state.current, decision);
  state.isDrafting = true;
  changed();
}

function save() {
  state.isDrafting = false;
  for (const [id, start] of unsent) {
    const end = drafts.get(id) ?? start;
    const steps = SLIDERS.map(({ name }) => [name, end[name] - start[name]]).filter(([, step]) => step);
    const saved = steps.length
      ? edit("adjust", { photo: id, steps: Object.fromEntries(steps) })
      : whenSaved();
    saved.then(() => {
      if (drafts.get(id) === end) drafts.delete(id);
      changed();
    });
  }
  unsent.clear();
  changed();
}

export function startSliders() {
  const commands = SLIDERS.map(({ name, label, keys, step, rest, text }) => {
    const input = byId(name, HTMLInputElement);
    input.addEventListener("input", () => draft(name, input.valueAsNumber));
    // A slider that comes back to where it was fires no change.
    for (const type of ["change", "pointerup", "blur"]) input.addEventListener(type, save);
    input.parentElement?.addEventListener("dblclick", () => {
      draft(name, rest);
      save();
    });
    onChange(() => {
      const value = currentDecision()?.[name] ?? rest;
      input.disabled = !currentDecision();
      input.valueAsNumber = value;
      setText(byId(`${name}-value`), text(value));
    });
    /** @param {string} key */
    const nudge = (key) => {
      const steps = (key.endsWith(keys[0]) ? -1 : 1) * (key.startsWith("Shift") ? WITH_SHIFT : 1);
      const value = (currentDecision()?.[name] ?? rest) + steps * step;
      draft(name, clamp(Number(value.toFixed(2)), Number(input.min), Number(input.max)));
    };
    return {
      label,
      keys: keys.flatMap((key) => [key, `Shift+${key}`]),
      shownKeys: keys,
      run: nudge,
      release: save,
    };
  });
  addCommands("Adjust (faster with Shift)", commands);
}
