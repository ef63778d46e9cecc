// The current photo under other corrections, as pictures to choose from.

import { addCommands } from "#commands.js";
import { byId, make } from "#dom.js";
import { edit } from "#editing/edits.js";
import { addressOf, decisionOf, largeSide } from "#editing/pictures.js";
import { call } from "#editing/server.js";
import { changed, currentPhoto, onChange, state } from "#state.js";

/** @typedef {{name: string, decision: Decision}} Alternative */

const PATIENCE = 120; // milliseconds, in case the user is only passing through
const KEYS = ["1", "2", "3", "4", "5", "6", "7"];

/** From the server, for the photo that has this id. */
let fetched = { id: -1, alternatives: /** @type {Alternative[]} */ ([]) };
let timer = 0;
let drawn = "";

/** @returns {Alternative[]} */
function choices() {
  const { proposal, asShot } = currentPhoto() ?? {};
  if (!(proposal && asShot)) return [];
  const others = fetched.id === state.current ? fetched.alternatives : [];
  return [{ name: "Automatic", decision: proposal }, { name: "As shot", decision: asShot }, ...others];
}

/** @param {number} id */
function fetchFor(id) {
  const entry = { id, alternatives: [] };
  fetched = entry;
  clearTimeout(timer);
  timer = setTimeout(async () => {
    // If the photo cannot be read, its large picture says why.
    entry.alternatives = await call("alternatives", { photo: id, side: largeSide() }).catch(() => []);
    changed();
  }, PATIENCE);
}

/** @param {Alternative | undefined} alternative */
function choose(alternative) {
  if (alternative) edit("choose", { photos: [state.current], decision: alternative.decision });
}

function draw() {
  const [photo, holder] = [currentPhoto(), byId("alternatives")];
  if (photo?.proposal && fetched.id !== photo.id && holder.checkVisibility()) fetchFor(photo.id);
  const all = choices();
  const addresses = photo ? all.map(({ decision }) => addressOf(photo, decision, "thumbnail")) : [];
  if (addresses.join() !== drawn) {
    drawn = addresses.join();
    const buttons = all.map((each, n) => {
      const parts = [
        make("img", { src: addresses[n], alt: "" }),
        make("span", {}, each.name),
        make("kbd", {}, KEYS[n]),
      ];
      return make("button", { type: "button", onclick: () => choose(each) }, ...parts);
    });
    holder.replaceChildren(...buttons);
  }
  const chosen = photo && decisionOf(photo);
  for (const [n, { decision }] of all.entries()) {
    const isChosen = decision.choice === chosen?.choice && decision.light.join() === chosen.light.join();
    holder.children[n].ariaPressed = String(isChosen);
  }
}

export function startAlternatives() {
  onChange(draw);
  addCommands("Alternatives", [
    {
      label: "Choose one",
      keys: KEYS,
      shownKeys: ["1 to 7"],
      run: (key) => choose(choices()[KEYS.indexOf(key)]),
    },
  ]);
}
