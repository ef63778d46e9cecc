// Where a report starts. Its photos and pictures are inside the page.

import { byId, make, photosInWords } from "#dom.js";
import { state, updatePhotos } from "#state.js";
import { startViewer } from "#viewer.js";

/** @type {{photos: Photo[], order: number[]}} */
const report = JSON.parse(byId("report").textContent);

/** @type {Pictures} */
const pictures = ({ previews }, moment) =>
  previews ? `data:image/webp;base64,${previews[moment === "before" ? 0 : 1]}` : null;

const { loupe } = startViewer(pictures, { hasFullSize: false });
loupe.compare = "wipe";
updatePhotos(report.photos, report.order);

const { all, unsure, problems } = state.counts;
byId("details").append(make("p", { id: "advice" }, "Double-click a photo to compare before and after."));
document.title = "Truewhite report";
byId("title").textContent = "report";
byId("summary").textContent = `${photosInWords(all)}: ${unsure} worth a look, ${problems} failed or skipped`;
