// Correcting the graph with the pointer and the keyboard.

import { $, $$, isTyping } from "./dom.js";
import { canvas, drawHandles, extent, findEdge, findObject, pan, pointOf, showBox, toDrawing, toPixels } from "./overlay.js";
import { current, edit, state, update, watch } from "./store.js";

const CLICK_PIXELS = 4;
const ordered = ([x0, y0, x1, y1]) => [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];

export const setEdge = (key, tail, relation, removed) => edit({ edit: { op: "edge", key, tail, relation, removed: relation ? null : removed } });

export async function removeSelected() {
  const { objects, edge: key } = state.selection ?? {};
  const edge = key && findEdge(key);
  if (edge && !edge.dropped) await setEdge(edge.head, edge.tail, null, edge.relation);
  else if (objects?.length === 1) await edit({ edit: { op: "delete", key: objects[0] } });
  else return;
  update({ selection: null });
}

async function add(message) {
  const view = await edit({ ...message, edit: { op: "add", label: "object", ...message.edit } });
  if (!view) return drawHandles();
  update({ tool: "select", selection: { objects: [view.added] } });
  $("#details [name=label]").select();
}

// What a drag that starts at `start` on `target` does: `move` follows the pointer and `drop` commits.
function dragging(target, start) {
  const handle = target.closest("[data-handle]");
  const tag = target.closest("[data-tag]");
  if (state.tool === "add") {
    return { move: (at) => showBox([...start, ...at]), drop: (at) => add({ edit: { box: toPixels(ordered([...start, ...at])) } }) };
  }
  if (tag) {
    const { x, y, width, height } = tag.getBBox();
    return {
      move: (at) => tag.setAttribute("transform", `translate(${at[0] - start[0]} ${at[1] - start[1]})`),
      drop: (at) => edit({ edit: { op: "tag", key: tag.dataset.tag, point: toPixels([x + width / 2 + at[0] - start[0], y + height / 2 + at[1] - start[1]]) } }),
    };
  }
  const selected = state.selection?.objects?.length === 1 && state.tool === "select" && findObject(state.selection.objects[0]);
  if (selected && !selected.dropped && (handle || target.closest("[data-object]")?.dataset.object === selected.key)) {
    const sides = (handle?.dataset.handle ?? "0 1 2 3").split(" ").map(Number);
    const moved = (at) => toDrawing(selected.box).map((value, i) => (sides.includes(i) ? value + at[i % 2] - start[i % 2] : value));
    return {
      move: (at) => showBox(moved(at), true),
      drop: (at) => edit({ edit: { op: "move", key: selected.key, box: toPixels(ordered(moved(at))) } }).then(drawHandles),
    };
  }
  return { move: (at) => pan(start[0] - at[0], start[1] - at[1]), drop: () => {} };
}

function followPointer(down) {
  if (down.button || !current()) return;
  const start = pointOf(down);
  const drag = dragging(down.target, start);
  const listening = new AbortController();
  let moved = false;
  const on = (type, handle) => window.addEventListener(type, handle, { signal: listening.signal });
  on("pointermove", (event) => {
    moved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > CLICK_PIXELS;
    if (moved) drag.move(pointOf(event));
  });
  on("pointercancel", () => listening.abort());
  on("pointerup", (event) => {
    listening.abort();
    if (moved) drag.drop(pointOf(event));
    else if (state.tool === "add") add({ click: toPixels(start) });
    else pick(down.target, event.shiftKey);
  });
}

// Selects the object or edge that an element stands for. A second object makes a pair.
export function pick(element, second) {
  const { object, tag, leader, edge } = element.closest("[data-object], [data-tag], [data-leader], [data-edge]")?.dataset ?? {};
  const key = findObject(object ?? tag ?? leader)?.key;
  const first = state.selection?.objects?.length === 1 && state.selection.objects[0];
  const pairs = (second || state.tool === "link") && first && first !== key;
  update({ selection: edge ? { edge } : key ? { objects: pairs ? [first, key] : [key] } : null });
}

function onKey(event) {
  if (isTyping(event) || !current() || state.tab !== "inspect" || $("dialog[open]")) return;
  const key = event.key.toLowerCase();
  const [width, height] = extent();
  const action = event.ctrlKey || event.metaKey
    ? { z: () => edit({ history: event.shiftKey ? "redo" : "undo" }), y: () => edit({ history: "redo" }) }[key]
    : {
      delete: removeSelected, backspace: removeSelected,
      escape: () => update({ selection: null, tool: "select" }),
      v: () => update({ tool: "select" }), b: () => update({ tool: "add" }), e: () => update({ tool: "link", selection: null }),
      g: () => update({ ghosts: !state.ghosts }),
      enter: state.tool === "add" && event.target.id === "overlay"
        && (() => add({ edit: { box: toPixels([0.4 * width, 0.4 * height, 0.6 * width, 0.6 * height]) } })),
    }[key];
  if (!action || event.altKey) return;
  event.preventDefault();
  action();
}

export function startEditing() {
  canvas.addEventListener("pointerdown", followPointer);
  document.addEventListener("keydown", onKey);
  for (const tool of $$("[data-tool]")) tool.onclick = () => update({ tool: tool.dataset.tool, selection: null });
  for (const step of $$("[data-history]")) step.onclick = () => edit({ history: step.dataset.history });
  watch(() => [state.tool, current()?.canUndo, current()?.canRedo, current()?.edits], () => {
    canvas.dataset.using = state.tool;
    for (const tool of $$("[data-tool]")) tool.setAttribute("aria-pressed", tool.dataset.tool === state.tool);
    const able = { undo: current()?.canUndo, redo: current()?.canRedo, reset: current()?.edits };
    for (const step of $$("[data-history]")) step.disabled = !able[step.dataset.history];
  });
}
