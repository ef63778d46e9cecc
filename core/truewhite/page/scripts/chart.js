// Each photo's light as a dot, in capture order. A click on one leads to its photo.

import { addCommands } from "#commands.js";
import { inKelvin, lightOf } from "#describe.js";
import { byId, signed } from "#dom.js";
import { onChange, select, state } from "#state.js";

const MARGIN = { left: 64, right: 8, top: 8, bottom: 8 };
const GROUP_GREYS = ["#d6d6d6", "#8c8c8c"];

/** `least` is the smallest range to show. @type {Record<string, {of: (photo: Photo) => number, label: (value: number) => string, least: number}>} */
const SCALES = {
  // In mired, where equal steps look equal.
  temperature: {
    of: (photo) => -1e6 / (photo.temperature ?? 1),
    label: (value) => inKelvin(-1e6 / value, 100),
    least: 10,
  },
  tint: { of: (photo) => photo.tint ?? 0, label: signed, least: 10 },
};

const canvas = byId("dots", HTMLCanvasElement);
let scale = SCALES.temperature;
/** @type {{photo: Photo, x: number, y: number}[]} */
let dots = [];

function draw() {
  const { clientWidth: width, clientHeight: height } = canvas;
  const context = canvas.getContext("2d");
  if (!(width && context)) return;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  context.scale(devicePixelRatio, devicePixelRatio);

  const placed = state.order
    .map((id, place) => ({ photo: state.photos[id], place }))
    .filter(({ photo }) => photo.temperature);
  const values = placed.map(({ photo }) => scale.of(photo));
  const high = Math.max(...values);
  const low = Math.min(...values, high - scale.least);
  /** @param {number} value */
  const yOf = (value) => MARGIN.top + ((height - MARGIN.top - MARGIN.bottom) * (high - value)) / (high - low);
  const step = (width - MARGIN.left - MARGIN.right) / state.order.length;
  dots = placed.map(({ photo, place }, n) => ({
    photo,
    x: MARGIN.left + (place + 0.5) * step,
    y: yOf(values[n]),
  }));
  if (!dots.length) return;

  Object.assign(context, { font: "10px system-ui, sans-serif", textAlign: "right", textBaseline: "middle" });
  for (const value of [low, (low + high) / 2, high]) {
    context.fillStyle = "#363636";
    context.fillRect(MARGIN.left, Math.round(yOf(value)), width, 1);
    context.fillStyle = "#a9a9a9";
    context.fillText(scale.label(value), MARGIN.left - 8, yOf(value));
  }
  drawDots(context, Math.min(Math.max(step / 2, 1.2), 3));
}

/** @param {CanvasRenderingContext2D} context @param {number} radius */
function drawDots(context, radius) {
  const shown = new Set(state.shown);
  for (const { photo, x, y } of dots) {
    context.globalAlpha = shown.has(photo.id) ? 1 : 0.25;
    context.fillStyle = photo.isUnsure ? "#e9b05c" : GROUP_GREYS[((photo.group ?? 1) + 1) % 2];
    // A JPEG's temperature means something else than a RAW file's, so it gets another shape.
    context.beginPath();
    if (photo.isRaw) context.arc(x, y, radius, 0, 2 * Math.PI);
    else context.rect(x - radius, y - radius / 2, 2 * radius, radius);
    context.fill();
  }
  const current = dots.find(({ photo }) => photo.id === state.current);
  if (!current) return;
  Object.assign(context, { globalAlpha: 1, strokeStyle: "#fff", lineWidth: 1.5 });
  context.beginPath();
  context.arc(current.x, current.y, 6, 0, 2 * Math.PI);
  context.stroke();
}

/** @param {MouseEvent} event @returns {Photo | undefined} */
function photoNear({ offsetX, offsetY }) {
  const distances = dots.map(({ x, y }) => Math.hypot(x - offsetX, (y - offsetY) / 2));
  return dots[distances.indexOf(Math.min(...distances))]?.photo;
}

export function startChart() {
  onChange(draw);
  new ResizeObserver(draw).observe(canvas);
  canvas.addEventListener("click", (event) => {
    const photo = photoNear(event);
    if (photo) select(photo.id);
  });
  canvas.addEventListener("mousemove", (event) => {
    const photo = photoNear(event);
    canvas.title = photo ? `${photo.name}: ${lightOf(photo)}` : "";
  });
  addCommands(
    "",
    Object.entries(SCALES).map(([name, each]) => ({
      name: `chart-${name}`,
      run: () => {
        scale = each;
      },
      isOn: () => scale === each,
    })),
  );
}
