// The current photo under other corrections, as pictures to choose from.

import { addCommands } from "#commands.js";
import { byId, make } from "#dom.js";
import { edit } from "#editing/edits.js";
import { addressOf, decisionOf, largeSide } from "#editing/pictures.js";
import { call } from "#editing/server.js";
import { changed, currentPhoto, onChange } from "#state.js";

/** @typedef {{name: string, decision: Decision}} Alternative */

const PATIENCE = 120; // milliseconds, in case the user is only passing through
const KEYS = ["1", "2", "3", "4", "5", "6", "7", "8"];

/** From the server, for one revision of one photo. */
let fetched = { of: "", alternatives: /** @type {Alternative[]} */ ([]) };
let timer = 0;
let drawn = "";

/** @param {Photo} photo */
const keyOf = ({ id, revision }) => `${id} ${revision}`;

/** @param {Photo | undefined} photo @returns {Alternative[]} */
function choicesFor(photo) {
  if (!(photo?.proposal && photo.asShot)) return [];
  const others = fetched.of === keyOf(photo) ? fetched.alternatives : [];
  return [
    { name: "Automatic", decision: photo.proposal },
    { name: "As shot", decision: photo.asShot },
    ...others,
  ];
}

/** @param {Photo} photo @returns {Promise<Alternative[]>} */
const othersFor = (photo) => call("alternatives", { photo: photo.id, side: largeSide() });

/** @param {Photo} photo */
function fetchFor(photo) {
  const entry = { of: keyOf(photo), alternatives: /** @type {Alternative[]} */ ([]) };
  fetched = entry;
  clearTimeout(timer);
  timer = setTimeout(async () => {
    entry.alternatives = await othersFor(photo).catch(() => []); // its large picture says why
    changed();
  }, PATIENCE);
}

/** A key may be pressed before its picture has come. @param {number} place */
function choose(place) {
  const photo = currentPhoto();
  if (!photo?.proposal) return;
  const fields = async () => {
    const chosen = choicesFor(photo)[place] ?? (await othersFor(photo))[place - 2];
    return { photos: chosen ? [photo.id] : [], decision: chosen?.decision ?? null };
  };
  edit("choose", fields());
}

function draw() {
  const [photo, holder] = [currentPhoto(), byId("alternatives")];
  if (photo?.proposal && fetched.of !== keyOf(photo) && holder.checkVisibility()) fetchFor(photo);
  const all = choicesFor(photo);
  const addresses = photo ? all.map(({ decision }) => addressOf(photo, decision, "thumbnail")) : [];
  if (addresses.join() !== drawn) {
    drawn = addresses.join();
    const buttons = all.map((each, n) => {
      const parts = [
        make("img", { src: addresses[n], alt: "" }),
        make("span", {}, each.name),
        make("kbd", {}, KEYS[n]),
      ];
      return make("button", { type: "button", onclick: () => choose(n) }, ...parts);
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
      shownKeys: ["1 to 8"],
      run: (key) => choose(KEYS.indexOf(key)),
    },
  ]);
}
