// Sending edits to the server one after the other, and undoing them.

import { photosInWords, toast } from "#dom.js";
import { call, fetchNews } from "#editing/server.js";
import { changed, select, state } from "#state.js";

/** @typedef {{changes: Change[], notes: string[]}} Outcome */

/** @typedef {{changes: Change[], photo: number}} Step One edit, and the photo that it was made on. */

export const history = { done: /** @type {Step[]} */ ([]), undone: /** @type {Step[]} */ ([]), unsaved: 0 };

let queue = Promise.resolve();

/** Resolves once the edits so far are saved or have failed. */
export const whenSaved = () => queue;

/** @param {() => Promise<Outcome | undefined>} work */
function inTurn(work) {
  history.unsaved++;
  queue = queue.then(async () => {
    try {
      const [first, ...others] = (await work())?.notes ?? [];
      if (first) toast(others.length ? `${first} (and ${others.length} more)` : first);
      await fetchNews();
    } catch (error) {
      toast(`Not saved: ${error instanceof Error ? error.message : error}`);
    }
    history.unsaved--;
    changed();
  });
  changed();
  return queue;
}

/** The fields may be a promise: the edit keeps its turn. @param {string} name @param {object} fields */
export function edit(name, fields) {
  const photo = state.current;
  return inTurn(async () => {
    /** @type {Outcome} */
    const outcome = await call(name, await fields);
    if (outcome.changes.length) {
      history.done.push({ changes: outcome.changes, photo });
      history.undone = [];
    }
    if (outcome.changes.length > 1) toast(`Changed ${photosInWords(outcome.changes.length)}`);
    return outcome;
  });
}

/** Undo takes from "done", and redo from "undone". @param {"done" | "undone"} from */
export function reverse(from) {
  inTurn(async () => {
    const step = history[from].at(-1);
    if (!step) return;
    const changes = step.changes.map(({ id, before, after }) => ({ id, before: after, after: before }));
    /** @type {Outcome} */
    const outcome = await call("restore", { changes });
    history[from].pop();
    if (outcome.changes.length)
      history[from === "done" ? "undone" : "done"].push({ ...step, changes: outcome.changes });
    if (step.photo !== state.current) select(step.photo);
    return outcome;
  });
}

addEventListener("beforeunload", (event) => {
  if (history.unsaved) event.preventDefault();
});
