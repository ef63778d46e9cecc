// The dialog that writes copies or sidecars, and shows how far that is.

import { addCommands } from "#commands.js";
import { asSentence } from "#describe.js";
import { byId, setText } from "#dom.js";
import { whenSaved } from "#editing/edits.js";
import { currentLook } from "#editing/looks.js";
import { call, fetchNews, server } from "#editing/server.js";
import { changed, onChange, setFilter, setView } from "#state.js";

const OUTCOMES = {
  corrected: "written",
  written: "written",
  finished: "already up to date",
  skipped: "skipped",
  failed: "failed",
};

const dialog = byId("writing", HTMLDialogElement);
const form = byId("writing-form", HTMLFormElement);
let refusal = "";

function open() {
  const output = byId("output", HTMLInputElement);
  if (server.news && !output.value) {
    output.value = server.news.output;
    byId("format", HTMLSelectElement).value = server.news.format;
  }
  dialog.showModal();
  byId("start-writing", HTMLButtonElement).focus();
}

/** @param {string} name @param {object} [fields] */
async function ask(name, fields) {
  try {
    await whenSaved();
    await call(name, fields);
    await fetchNews();
    refusal = "";
  } catch (error) {
    refusal = asSentence(error instanceof Error ? error.message : String(error));
  }
  changed();
}

/** @param {Writing} writing */
function inWords({ state, what, done, total, counts, message }) {
  if (state === "running") return total ? `${what}: ${done} of ${total}` : "Reading the photos…";
  const parts = Object.entries(OUTCOMES).flatMap(([status, word]) =>
    counts[status] ? `${counts[status]} ${word}` : [],
  );
  const end = state === "stopped" ? "Stopped. Write again to do the rest." : message && asSentence(message);
  return [parts.length && `${what}: ${parts.join(", ")}.`, end].filter(Boolean).join("\n");
}

function draw() {
  const writing = server.news?.writing;
  const isRunning = writing?.state === "running";
  const kind = byId("kind", HTMLSelectElement).value;
  for (const part of form.querySelectorAll("[data-kinds]")) {
    part.toggleAttribute("hidden", !part.getAttribute("data-kinds")?.includes(kind));
  }
  const share = writing?.total ? writing.done / writing.total : 0;
  Object.assign(byId("progress"), { hidden: !isRunning, value: share });
  const start = byId("start-writing", HTMLButtonElement);
  if (isRunning && document.activeElement === start) byId("close-writing").focus();
  start.disabled = isRunning; // it stays in place, so that a double click cannot land on Stop
  byId("stop-writing").hidden = !isRunning;
  byId("unfinished").hidden = !isRunning;
  byId("show-problems").hidden = isRunning || !(writing?.counts.failed || writing?.counts.skipped);
  setText(byId("outcome"), refusal || (writing ? inWords(writing) : ""));
  setText(byId("write"), isRunning ? `Writing ${Math.round(100 * share)}%` : "Write…");
  if (server.isStopped) dialog.close();
}

export function startWriting() {
  byId("kind").addEventListener("change", () => {
    byId("also-replace", HTMLInputElement).checked = false; // it means something else now
    changed();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    ask("write", {
      ...Object.fromEntries(new FormData(form)),
      look: currentLook(),
      also_replace: byId("also-replace", HTMLInputElement).checked,
    });
  });
  byId("stop-writing").addEventListener("click", () => ask("stop_writing"));
  byId("close-writing").addEventListener("click", () => dialog.close());
  byId("show-problems").addEventListener("click", () => {
    dialog.close();
    setFilter("problems");
    setView("grid");
  });
  onChange(draw);
  addCommands("Finish", [{ name: "write", label: "Write copies or sidecars", keys: ["O"], run: open }]);
}
