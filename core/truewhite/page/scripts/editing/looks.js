// The choice between the plain development of RAW files and their cameras' look. It holds for all of them.

import { addCommands } from "#commands.js";
import { byId } from "#dom.js";
import { server } from "#editing/server.js";
import { changed, onChange, state } from "#state.js";

const KEY = `look of ${location.pathname}`;
let chosen = sessionStorage.getItem(KEY);

export const currentLook = () => chosen ?? server.news?.look ?? "plain";

/** @param {string} look */
function choose(look) {
  chosen = look;
  sessionStorage.setItem(KEY, look);
  changed();
}

export function startLooks() {
  onChange(() => {
    byId("looks").hidden = !state.photos[state.current]?.isRaw;
  });
  addCommands("Look", [
    {
      label: "RAW files plain, or as the camera renders them",
      keys: ["L"],
      run: () => choose(currentLook() === "plain" ? "camera" : "plain"),
    },
    ...["plain", "camera"].map((look) => ({
      name: `${look}-look`,
      run: () => choose(look),
      isOn: () => currentLook() === look,
    })),
  ]);
}
