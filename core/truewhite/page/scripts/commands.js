// Keys and buttons run the same commands, and the list of keys is made from them.

import { byId, make } from "#dom.js";
import { changed, onChange } from "#state.js";

const IS_MAC = navigator.platform.startsWith("Mac");
/** @type {Record<string, string>} */
const KEY_NAMES = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  Ctrl: IS_MAC ? "⌘" : "Ctrl",
};

/** Later ones come first, so that a tool can take over keys while it is in use. @type {Command[]} */
const commands = [];
/** By the code of the key, or by "pointer". @type {Map<string, Command>} */
const held = new Map();

/** @param {string} title Of their section in the list of keys. @param {Command[]} added */
export function addCommands(title, added) {
  commands.unshift(...added);
  const lines = added.flatMap(({ label, keys = [], shownKeys = keys }) => {
    const names = shownKeys.map((key) => key.replace(/\w+/g, (word) => KEY_NAMES[word] ?? word));
    return label && names.length
      ? [make("p", {}, make("span", {}, label), ...names.map((name) => make("kbd", {}, name)))]
      : [];
  });
  if (lines.length) byId("key-list").append(make("section", {}, make("h3", {}, title), ...lines));
  changed();
}

/** Such as "Ctrl+Shift+Z". Signs are taken as typed, since keyboards differ in which need Shift or AltGr.
 * @param {KeyboardEvent} event
 */
function nameOf(event) {
  const key = event.key === " " ? "Space" : event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const isSign = /^[^A-Z]$/.test(key);
  const hasControl = (event.ctrlKey && !event.altKey) || event.metaKey;
  return `${hasControl ? "Ctrl+" : ""}${event.altKey && !isSign ? "Alt+" : ""}${event.shiftKey && !isSign ? "Shift+" : ""}${key}`;
}

/** Whether the control that has the focus needs this key itself. @param {KeyboardEvent} event */
function belongsToControl({ target, key }) {
  if (target instanceof HTMLButtonElement) return key === "Enter" || key === " ";
  return target instanceof HTMLInputElement && /^(Arrow|Home|End|Page)/.test(key);
}

/** @param {Command} command @param {string} key @param {string} holder */
function run(command, key, holder) {
  command.run(key);
  if (command.release) held.set(holder, command);
  changed();
}

/** @param {string} holder */
function release(holder) {
  held.get(holder)?.release?.();
  if (held.delete(holder)) changed();
}

/** @param {EventTarget | null} target */
function commandOf(target) {
  const button = target instanceof Element ? target.closest("button") : null;
  return commands.find(({ name }) => name && name === button?.dataset.command && !button.disabled);
}

addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]") || belongsToControl(event)) return;
  const key = nameOf(event);
  const command = commands.find((each) => each.keys?.includes(key) && (each.isEnabled?.() ?? true));
  if (!command) return;
  event.preventDefault();
  run(command, key, event.code);
});
addEventListener("keyup", (event) => release(event.code));
addEventListener("blur", () => [...held.keys()].forEach(release));

addEventListener("pointerdown", ({ target }) => {
  const command = commandOf(target);
  if (command?.release) run(command, "", "pointer");
});
addEventListener("pointerup", () => release("pointer"));
addEventListener("pointercancel", () => release("pointer"));
addEventListener("click", ({ target, detail }) => {
  const command = commandOf(target);
  // After a click, the keys belong to the photos again.
  const focused = document.activeElement;
  if (detail && focused instanceof HTMLElement && !focused.closest("dialog, #grid")) focused.blur();
  if (command && !command.release) run(command, "", "pointer");
});

onChange(() => {
  for (const button of document.querySelectorAll("button")) {
    const command = commands.find(({ name }) => name && name === button.dataset.command);
    if (!command) continue;
    button.disabled = !(command.isEnabled?.() ?? true);
    button.ariaPressed = command.isOn ? String(command.isOn()) : null;
    button.title ||= [command.label, (command.shownKeys ?? command.keys)?.[0]].filter(Boolean).join(": ");
  }
});
