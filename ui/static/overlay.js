// The photo with its marks, ghosts and handles; zoom and pan.

import { $, $$, fill, isTyping, svg, words } from "./dom.js";
import { current, own, state, update, watch } from "./store.js";

const MOST_ZOOM = 16;
export const canvas = svg("svg", { role: "img", "aria-label": "Scene graph on the photo" });
const layers = { photo: svg("image", { preserveAspectRatio: "none" }), ghosts: svg("g"), marks: svg("g", { class: "marks" }), handles: svg("g") };
let frame = { x: 0, y: 0, zoom: 1 };

// The drawing's coordinates are those of a photo with a long side of 640.
export const extent = () => current().photo.size.map((side) => side / current().unit);
export const toDrawing = (pixels) => pixels.map((value) => value / current().unit);
export const toPixels = (values) => values.map((value) => value * current().unit);
export const rectangle = ([x0, y0, x1, y1], attributes) =>
  svg("rect", { x: Math.min(x0, x1), y: Math.min(y0, y1), width: Math.abs(x1 - x0), height: Math.abs(y1 - y0), ...attributes });
export const findObject = (key) => [...state.drawing.objects, ...state.drawing.ghosts].find((object) => object.keys.includes(key));
export const findEdge = (key) => [...state.drawing.edges, ...state.drawing.ghostEdges].find((edge) => edge.key === key);

export function pointOf(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(canvas.getScreenCTM().inverse());
  return [x, y];
}

function look(x, y, zoom) {
  const [width, height] = extent();
  const within = (value, side) => Math.max(0, Math.min(value, side - side / zoom));
  frame = { x: within(x, width), y: within(y, height), zoom };
  canvas.setAttribute("viewBox", `${frame.x} ${frame.y} ${width / zoom} ${height / zoom}`);
}

export const pan = (dx, dy) => look(frame.x + dx, frame.y + dy, frame.zoom);

function zoomBy(factor, about) {
  const zoom = Math.max(1, Math.min(MOST_ZOOM, frame.zoom * factor));
  const [x, y] = about ?? [frame.x + extent()[0] / frame.zoom / 2, frame.y + extent()[1] / frame.zoom / 2];
  look(x - ((x - frame.x) * frame.zoom) / zoom, y - ((y - frame.y) * frame.zoom) / zoom, zoom);
}

export function caption(text, [x, y], colour = "#fff") {
  return svg("text", { class: "caption", x: Math.min(x + 2, extent()[0] - 5.5 * text.length), y: Math.max(y - 3, 11), fill: colour }, text);
}

function drawGhosts() {
  // Those that a step speaks of are there in any case, unseen until the step is pointed at.
  const spokenOf = new Set(state.drawing?.evidence.steps.flatMap((step) => step.keys));
  const middle = (key) => {
    const [x0, y0, x1, y1] = toDrawing(findObject(key).box);
    return [(x0 + x1) / 2, (y0 + y1) / 2];
  };
  const objects = (state.drawing?.ghosts ?? []).filter((ghost) => state.ghosts || spokenOf.has(ghost.key)).map((ghost) => {
    const box = toDrawing(ghost.box);
    return svg("g", { class: state.ghosts ? "ghost" : "ghost latent", "data-object": ghost.key }, rectangle(box, { class: "reach" }), rectangle(box, { stroke: ghost.colour }),
      caption(`${ghost.label}: ${ghost.dropped}`, box));
  });
  const edges = (state.ghosts ? state.drawing.ghostEdges : []).map((edge) => {
    const [from, to] = [middle(edge.head), middle(edge.tail)];
    const d = `M${from}L${to}`;
    return svg("g", { class: "ghost", "data-edge": edge.key }, svg("path", { d, class: "reach" }), svg("path", { d, stroke: "#fff" }),
      caption(`${words(edge.relation)}: ${edge.dropped}`, [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2]));
  });
  fill(layers.ghosts, objects, edges);
}

export function showBox(box, withHandles) {
  const corners = withHandles ? [[0, 1], [2, 1], [2, 3], [0, 3]] : [];
  fill(layers.handles, box && rectangle(box, { class: "outline", "data-handle": withHandles && "0 1 2 3" }),
    corners.map(([i, j]) => svg("circle", { cx: box[i], cy: box[j], r: 5 / Math.sqrt(frame.zoom), "data-handle": `${i} ${j}` })));
}

export function drawHandles() {
  const keys = state.selection?.objects;
  const object = keys?.length === 1 && state.tool === "select" && findObject(keys[0]);
  showBox(object && !object.dropped && toDrawing(object.box), Boolean(object && !object.dropped));
}

export function startOverlay() {
  canvas.append(layers.photo, layers.marks, layers.ghosts, layers.handles);
  $("#overlay").append(canvas);
  // The photo is fetched once. A redraw replaces only the marks.
  watch(() => current()?.photo.digest, () => {
    if (!current()) return;
    const [width, height] = extent();
    for (const [name, value] of Object.entries({ href: own(`picture/${current().photo.digest}`), width, height })) layers.photo.setAttribute(name, value);
    $("#overlay").style.setProperty("--aspect", width / height);
    look(0, 0, 1);
  });
  watch(() => state.drawing?.id, () => {
    layers.marks.innerHTML = state.drawing?.marks ?? ""; // escaped by gom_core/marks/svg.py
    $("#overlay").dataset.state = state.drawing?.ready ? "done" : "partial";
  });
  watch(() => [state.drawing?.id, state.ghosts, state.selection, state.tool], () => {
    $("#show-ghosts").setAttribute("aria-pressed", state.ghosts);
    if (!state.drawing) return;
    drawGhosts();
    drawHandles();
  });

  $("#show-ghosts").onclick = () => update({ ghosts: !state.ghosts });
  for (const zoomer of $$("[data-zoom]")) zoomer.onclick = () => zoomBy(Number(zoomer.dataset.zoom));
  canvas.addEventListener("wheel", (event) => {
    if (frame.zoom === 1 && event.deltaY > 0) return; // let the page scroll
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 400), pointOf(event));
  }, { passive: false });
  $("#overlay").addEventListener("keydown", (event) => {
    const step = 40 / frame.zoom;
    const action = {
      "+": () => zoomBy(1.4), "=": () => zoomBy(1.4), "-": () => zoomBy(0.7), 0: () => zoomBy(0),
      ArrowLeft: () => pan(-step, 0), ArrowRight: () => pan(step, 0), ArrowUp: () => pan(0, -step), ArrowDown: () => pan(0, step),
    }[event.key];
    if (!action || isTyping(event) || event.ctrlKey || event.metaKey || (frame.zoom === 1 && event.key.startsWith("Arrow"))) return;
    event.preventDefault();
    action();
  });
}
