// Taking the light from something grey, with the pointer or with the arrow keys.

import { addCommands } from "#commands.js";
import { byId, clamp } from "#dom.js";
import { edit } from "#editing/edits.js";
import { largeSide } from "#editing/pictures.js";
import { changed, currentPhoto, onChange, setView, state } from "#state.js";
import { ARROWS, directionOf, SHIFTED_ARROWS } from "#viewer.js";

const SPOT = 12; // pixels of the page that are averaged, across
const STEP = { plain: 8, shifted: 48 };
const HINTS = {
  only: "Click something grey or white, or aim with the arrows and press Enter",
  first: "Click something grey or white under one light, or aim with the arrows and press Enter",
  second: "Now something grey or white under the other light",
};

/** @param {import("#loupe.js").Loupe} loupe */
export function startPicker(loupe) {
  /** The crosshair, as shares of the photo's width and height, once a key has moved it. @type {[number, number] | null} */
  let aim = null;
  /** The points so far, and how many are wanted: one, or one under each of two lights. */
  let picking = { points: /** @type {number[][]} */ ([]), wanted: 0, photo: -1 };
  const isPicking = () => picking.wanted > 0;

  const stop = () => {
    [loupe.onPoint, loupe.hint, aim, picking.wanted] = [null, "", null, 0];
  };
  /** @param {number} x @param {number} y */
  const pick = (x, y) => {
    const { width, height } = loupe.frame();
    const points = [...(picking.photo === state.current ? picking.points : []), [x, y]];
    picking = { ...picking, points, photo: state.current };
    if (points.length < picking.wanted) {
      loupe.hint = HINTS.second;
    } else {
      const size = Math.min(SPOT / Math.max(width, height), 1);
      edit("pick_grey", { photo: state.current, side: largeSide(), points, size });
      stop();
    }
    changed();
  };
  /** @param {number} wanted */
  const toggle = (wanted) => {
    if (picking.wanted === wanted) return stop();
    picking = { points: [], wanted, photo: state.current };
    [loupe.onPoint, loupe.hint] = [pick, wanted === 1 ? HINTS.only : HINTS.first];
    setView("loupe");
  };
  /** @returns {[number, number]} */
  const aimOrMiddle = () => {
    const [frame, pane] = [loupe.frame(), byId("after").getBoundingClientRect()];
    return (
      aim ?? [
        (pane.x + pane.width / 2 - frame.x) / frame.width,
        (pane.y + pane.height / 2 - frame.y) / frame.height,
      ]
    );
  };
  /** @param {string} key */
  const moveAim = (key) => {
    const [[x, y], [right, down], { width, height }] = [aimOrMiddle(), directionOf(key), loupe.frame()];
    const step = key.startsWith("Shift") ? STEP.shifted : STEP.plain;
    aim = [clamp(x + (step * right) / width, 0, 1), clamp(y + (step * down) / height, 0, 1)];
  };

  addCommands("Something grey", [
    {
      name: "pick-grey",
      label: "Click something grey",
      keys: ["W"],
      run: () => toggle(1),
      isEnabled: () => !!currentPhoto()?.proposal,
      isOn: () => picking.wanted === 1,
    },
    {
      name: "pick-two-greys",
      label: "Click a grey under each of two lights",
      keys: ["Shift+W"],
      run: () => toggle(2),
      isEnabled: () => !!currentPhoto()?.proposal,
      isOn: () => picking.wanted === 2,
    },
    {
      label: "Aim",
      keys: [...Object.keys(ARROWS), ...SHIFTED_ARROWS],
      shownKeys: ["arrows"],
      run: moveAim,
      isEnabled: isPicking,
    },
    { label: "Take that spot", keys: ["Enter"], run: () => pick(...aimOrMiddle()), isEnabled: isPicking },
    { keys: ["Escape"], run: stop, isEnabled: isPicking },
  ]);
  onChange(() => {
    if (state.view === "grid") stop();
    const crosshair = byId("crosshair");
    crosshair.hidden = !aim;
    if (!aim) return;
    const { x, y, width, height } = loupe.frame();
    Object.assign(crosshair.style, { left: `${x + aim[0] * width}px`, top: `${y + aim[1] * height}px` });
  });
}
