// Puts the controls for editing into the page. It runs before the modules that look for them.

import { byId } from "#dom.js";

for (const template of document.querySelectorAll("template")) {
  byId(template.dataset.into ?? "").append(template.content);
}
