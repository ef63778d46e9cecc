// Talking to `truewhite review`. The calls are those of `routes.py`.

import { changed, updatePhotos } from "#state.js";

const PAUSE = { busy: 150, idle: 700 }; // milliseconds between two requests for news

export const server = {
  news: /** @type {News | null} */ (null),
  isStopped: false,
  /** The ids of the photos to read first, and to watch for changes to their files. */
  onScreen: () => /** @type {number[]} */ ([]),
};

/** It throws an error whose message is for the user. @param {string} name @param {object} [fields] */
export async function call(name, fields = {}) {
  const response = await fetch(name, { method: "POST", body: JSON.stringify(fields) }).catch(() => null);
  // A later run on the same port refuses this page's token.
  const isStopped = !response || response.status === 403;
  if (server.isStopped !== isStopped) changed();
  server.isStopped = isStopped;
  if (isStopped) throw new Error("Truewhite has stopped");
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export async function fetchNews() {
  /** @type {News} */
  const news = await call("news", { since: server.news?.version ?? 0, on_screen: server.onScreen() });
  if (news.version < (server.news?.version ?? 0)) return; // overtaken by a later answer
  const isSame = JSON.stringify(news) === JSON.stringify(server.news);
  server.news = news;
  if (news.photos.length || news.order) updatePhotos(news.photos, news.order);
  if (!isSame) changed();
}

/** A request that waited for news would hold one of the six connections that all tabs share. */
export async function keepAsking() {
  for (let turn = 0; ; turn++) {
    await fetchNews().catch(() => {}); // the page shows that the server has stopped
    const isBusy = !server.news?.isSettled || server.news?.writing?.state === "running";
    const pause = isBusy && !server.isStopped ? Math.min(PAUSE.busy, 4 * turn) : PAUSE.idle;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
