/** A white balance as numbers. The page moves its sliders, and passes the rest on unread. */
interface Decision {
  choice: "automatic" | "as-shot" | "alternative" | "grey" | "pasted" | "faded";
  light: number[];
  mixing: number[];
  ratios: number[];
  shares: string;
  restoration: number[];
  strength: number;
  warmth: number;
  tint: number;
}

/** From `rows.py`. A photo that has not been read yet has only the first two. */
interface Photo {
  id: number;
  name: string;
  problem?: "failed" | "skipped" | null;
  message?: string | null;
  temperature?: number;
  tint?: number;
  /** In degrees from the photo as shot. */
  change?: number;
  isRaw?: boolean;
  isUnsure?: boolean;
  seemsMixed?: boolean;
  repair?: "mixed" | "faded" | null;
  uncertainty?: number | null;
  risk?: number | null;
  method?: string;
  group?: number | null;
  /** In a report: before and after, as WebP in base 64. */
  previews?: [string, string] | null;
  /** The rest is only in a review. */
  revision?: number;
  width?: number;
  height?: number;
  decision?: Decision | null;
  proposal?: Decision;
  asShot?: Decision;
}

type Moment = "before" | "after";
type Size = "thumbnail" | "draft" | "large" | "full";
type Compare = "after" | "side-by-side" | "wipe" | "before";

/** The address of a picture, or null if there is none. */
type Pictures = (photo: Photo, moment: Moment, size: Size) => string | null;

/** Something that the user can do. It drives its buttons, its keys and its line in the list of keys. */
interface Command {
  /** Buttons with this `data-command` run it. */
  name?: string;
  /** Without one, it is not in the list of keys. */
  label?: string;
  keys?: string[];
  /** In the list of keys, if not the `keys` themselves. */
  shownKeys?: string[];
  run(key: string): void;
  /** Called when its key or button is let go. */
  release?(): void;
  isEnabled?(): boolean;
  isOn?(): boolean;
}

interface Change {
  id: number;
  before: Decision | null;
  after: Decision | null;
}

interface Writing {
  state: "running" | "done" | "stopped" | "failed";
  what: string;
  done: number;
  total: number;
  counts: Record<string, number>;
  message: string | null;
}

/** What has changed on the server. */
interface News {
  version: number;
  title: string;
  photos: Photo[];
  order: number[] | null;
  unread: number;
  /** All are read and grouped. */
  isSettled: boolean;
  places: string[];
  /** The file for photos beside which nothing can be written. */
  elsewhere: string | null;
  trouble: string | null;
  writing: Writing | null;
  output: string;
  format: string;
  look: string;
}
