// Accepting, leaving as shot, and copying a correction to other photos.

import { addCommands } from "#commands.js";
import { byId, setText, toast } from "#dom.js";
import { edit, history, reverse, whenSaved } from "#editing/edits.js";
import { decisionOf, largeSide } from "#editing/pictures.js";
import { currentPhoto, groupOfCurrent, move, onChange, state } from "#state.js";

/** @typedef {{source: number, decision: Decision | undefined}} Copied */

/** @type {Promise<Copied> | null} */
let clipboard = null;

const selected = () => [...state.selection];
const canCopy = () => !!currentPhoto()?.proposal;
const canDecide = () => selected().some((id) => state.photos[id].proposal || !state.photos[id].problem);

/** It waits for the edits on their way, as the last of them may be the one to copy. @returns {Promise<Copied>} */
async function copyCurrent() {
  const source = state.current;
  await whenSaved();
  return { source, decision: decisionOf(state.photos[source]) };
}

/** @param {number[]} photos @param {Promise<Copied> | null} copied */
function paste(photos, copied) {
  edit(
    "paste",
    Promise.resolve(copied).then((fields) => ({ photos, ...fields })),
  );
}

/** With one photo selected, it goes on to the next. @param {string} name */
function decideAndGoOn(name) {
  edit(name, { photos: selected() });
  if (state.selection.size === 1) move(1);
}

function copy() {
  clipboard = copyCurrent();
  toast("Correction copied");
}

export function startDeciding() {
  addCommands("Decide", [
    {
      name: "accept",
      label: "Accept, and go on",
      keys: ["A"],
      run: () => decideAndGoOn("accept"),
      isEnabled: canDecide,
    },
    {
      name: "as-shot",
      label: "Leave as shot",
      keys: ["S"],
      run: () => edit("as_shot", { photos: selected() }),
      isEnabled: canDecide,
    },
    {
      name: "restore-faded",
      label: "Restore a faded print",
      keys: ["P"],
      run: () => edit("restore_faded", { photo: state.current, side: largeSide() }),
      isEnabled: canCopy,
    },
    {
      name: "reset",
      label: "Forget my decision",
      keys: ["R"],
      run: () => edit("choose", { photos: selected(), decision: null }),
      isEnabled: () => history.unsaved > 0 || selected().some((id) => state.photos[id].decision),
    },
    {
      name: "undo",
      label: "Undo",
      keys: ["Ctrl+Z"],
      run: () => reverse("done"),
      isEnabled: () => history.unsaved + history.done.length > 0,
    },
    {
      name: "redo",
      label: "Redo",
      keys: ["Ctrl+Shift+Z", "Ctrl+Y"],
      run: () => reverse("undone"),
      isEnabled: () => history.unsaved + history.undone.length > 0,
    },
  ]);
  addCommands("Copy a correction", [
    {
      label: "Copy",
      keys: ["C", "Ctrl+C"],
      run: copy,
      isEnabled: () => canCopy() && !getSelection()?.toString(),
    },
    {
      label: "Paste",
      keys: ["V", "Ctrl+V"],
      run: () => paste(selected(), clipboard),
      isEnabled: () => !!clipboard,
    },
    {
      name: "copy-to-selection",
      label: "To the selection",
      keys: ["Shift+S"],
      run: () => paste(selected(), copyCurrent()),
      isEnabled: () => canCopy() && state.selection.size > 1,
    },
    {
      name: "copy-to-group",
      label: "To the photo's group",
      keys: ["Shift+G"],
      run: () => paste(groupOfCurrent(), copyCurrent()),
      isEnabled: () => canCopy() && groupOfCurrent().length > 1,
    },
  ]);
  onChange(() => {
    const counts = { selected: state.selection.size, grouped: groupOfCurrent().length };
    for (const [id, count] of Object.entries(counts)) setText(byId(id), count > 1 ? String(count) : "");
  });
}
