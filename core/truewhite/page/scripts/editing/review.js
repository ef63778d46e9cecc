// Where a review starts.

import "#editing/layout.js";
import { byId, photosInWords, setText } from "#dom.js";
import { startAlternatives } from "#editing/alternatives.js";
import { startDeciding } from "#editing/deciding.js";
import { history } from "#editing/edits.js";
import { startLooks } from "#editing/looks.js";
import { startPicker } from "#editing/picker.js";
import { pictures } from "#editing/pictures.js";
import { keepPlace } from "#editing/place.js";
import { keepAsking, server } from "#editing/server.js";
import { startSliders } from "#editing/sliders.js";
import { startWriting } from "#editing/writing.js";
import { onChange, state } from "#state.js";
import { startViewer } from "#viewer.js";

/** @param {News} news */
function savedInWords({ trouble, places, elsewhere, unread }) {
  if (trouble) return trouble;
  if (history.unsaved) return unread && state.selection.size > 1 ? "Reading the selected photos…" : "Saving…";
  const where = places.length > 2 ? [places[0], `${places.length - 1} more files`] : [...places];
  if (elsewhere) where.push(`${elsewhere}, for photos that are or were in a read-only place`);
  return where.length
    ? `Decisions are saved in ${where.join(" and ")}`
    : "Each decision is saved at once. Your photos are never changed.";
}

function drawStatus() {
  const { news, isStopped } = server;
  byId("stopped").hidden = !isStopped;
  if (!news) return;
  const total = state.order.length;
  const parts = [
    news.unread ? `Read ${total - news.unread} of ${photosInWords(total)}` : photosInWords(total),
    `${state.photos.filter((photo) => photo.decision).length} decided`,
    state.selection.size > 1 && `${state.selection.size} selected`,
  ];
  document.title = `${news.title} – Truewhite`;
  setText(byId("title"), news.title);
  setText(byId("summary"), parts.filter(Boolean).join(" · "));
  setText(byId("saved"), savedInWords(news));
  byId("saved").classList.toggle("is-routine", !(news.elsewhere || news.trouble));
}

const { grid, loupe } = startViewer(pictures, { hasFullSize: true });
startDeciding();
startAlternatives();
startSliders();
startLooks();
startPicker(loupe);
startWriting();
onChange(drawStatus);
server.onScreen = () => [state.current, ...grid.onScreen].filter((id) => id >= 0);
keepPlace();
keepAsking();
