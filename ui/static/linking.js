// Whatever is pointed at or selected lights up everywhere: in the picture, the triplets and the answers.

import { $, $$ } from "./dom.js";
import { pick } from "./editing.js";
import { findEdge, findObject } from "./overlay.js";
import { current, state, watch } from "./store.js";

const LINKED = "[data-object], [data-tag], [data-leader], [data-edge], [data-step]";
let pointedAt = null;

const objectKey = ({ object, tag, leader }) => findObject(object ?? tag ?? leader)?.key;

// With nothing picked, an expression's answer lights up its object.
function answered() {
  const answer = state.view.settings.task === "rec" && current().answers.findLast((one) => one.state === "done" && !one.stale);
  const key = answer?.parts?.find((part) => part.key)?.key;
  return key ? { objects: [key] } : {};
}

function light() {
  if (!state.drawing) return;
  const focus = pointedAt ?? state.selection ?? answered();
  const edge = findEdge(focus.edge);
  const objects = (edge ? [edge.head, edge.tail] : (focus.objects ?? [])).map((key) => findObject(key)?.key).filter(Boolean);
  const touches = (other) => (focus.step ? [other?.head, other?.tail].every((key) => objects.includes(key))
    : objects.length && objects.every((key) => [other?.head, other?.tail].includes(key)));
  const joins = (other) => (edge ? other === edge : touches(other));
  for (const element of $$(LINKED, $("#inspect"))) {
    const lit = element.dataset.edge ? joins(findEdge(element.dataset.edge)) : objects.includes(objectKey(element.dataset));
    element.classList.toggle("lit", Boolean(lit));
  }
  $("#overlay").classList.toggle("focused", objects.length > 0);
}

export function startLinking() {
  const point = (target) => {
    const data = state.drawing && target?.closest?.(LINKED)?.dataset;
    pointedAt = !data ? null : data.step ? { objects: JSON.parse(data.step), step: true } : data.edge ? { edge: data.edge } : { objects: [objectKey(data)] };
    light();
  };
  const page = $("#inspect");
  for (const type of ["pointerover", "focusin"]) page.addEventListener(type, (event) => point(event.target));
  for (const type of ["pointerleave", "focusout"]) page.addEventListener(type, () => point(null));
  page.addEventListener("click", (event) => {
    if (event.target.closest(`button:is(${LINKED}):not(.step)`)) pick(event.target, event.shiftKey);
  });
  watch(() => [state.drawing?.id, state.selection, state.ghosts, current()?.answers], () => {
    pointedAt = null;
    light();
  });
}
