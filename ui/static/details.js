// Why the selected object, edge or pair is what it is, and the ways to correct it.

import { $, button, choice, fill, html, table, words } from "./dom.js";
import { removeSelected, setEdge } from "./editing.js";
import { findEdge, findObject } from "./overlay.js";
import { complain, edit, own, post, state, update, watch } from "./store.js";
import { chip, restoreEdge, restoreObject } from "./triplets.js";

const fact = (name, value) => html("p", {}, html("b", {}, `${name}: `), value);
const heading = (...content) =>
  html("div", { class: "heading" }, content, button("×", () => update({ selection: null }), { class: "link", "aria-label": "Close" }));

// Fills a place with numbers from the server, once they come.
function measured(keys, draw) {
  const place = html("div", { class: "measures" });
  post(own("measures"), { keys }).then((numbers) => fill(place, draw(numbers)), complain);
  return place;
}

function objectDetails(object) {
  const { key } = object;
  const side = (name, index) => html("input", {
    type: "number", name, "aria-label": name, title: name, value: Math.round(object.box[index]),
    onchange: (event) => edit({ edit: { op: "move", key, box: object.box.with(index, event.target.valueAsNumber) } }),
  });
  const label = html("input", {
    name: "label", "aria-label": "Label", value: object.label,
    onchange: (event) => edit({ edit: { op: "relabel", key, label: event.target.value } }),
    onkeydown: (event) => event.key === "Enter" && $("#overlay").focus(),
  });
  return [
    heading(chip(object)),
    object.dropped
      ? [fact("Dropped", object.dropped), button("Bring back", () => restoreObject(object))]
      : [html("div", { class: "row" }, label, button("Delete", removeSelected)), html("div", { class: "row" }, ["left", "top", "right", "bottom"].map(side))],
    table(["Detector", "Saw", "Score", "Calibrated"], object.detections.map((d) => [d.detector, d.label, d.score.toFixed(2), d.confidence.toFixed(2)])),
    fact("Matched", object.match ?? "no word of the question"),
    object.mask && fact("Mask", object.mask),
    measured([key], ({ depth }) => fact("Depth", depth ? `${depth[1].toFixed(2)} (0 is farthest, 1 nearest)` : "not estimated")),
  ];
}

function pairDetails(head, tail, edge) {
  const set = async (from, to, relation) => {
    if (await setEdge(from.key, to.key, relation || null, drawn?.relation)) update({ selection: { objects: [from.key, to.key] } });
  };
  const joining = state.drawing.edges.filter(({ head: a, tail: b }) => [a, b].includes(head.key) && [a, b].includes(tail.key));
  const drawn = joining.includes(edge) ? edge : joining[0];
  // "On" has no opposite, so such an edge is shown the way it runs.
  if (drawn && drawn.head !== head.key && !state.page.opposites[drawn.relation]) return pairDetails(tail, head, edge);
  const relation = !drawn ? "" : drawn.head === head.key ? drawn.relation : state.page.opposites[drawn.relation];
  const options = [["", "no edge"], ...[...new Set([...state.page.relations, relation])].filter(Boolean).map((name) => [name, words(name)])];
  return [
    heading(chip(head), edge?.dropped ? words(edge.relation) : choice("Relation", options, relation, (value) => set(head, tail, value)), chip(tail)),
    edge?.dropped
      ? [fact("Dropped", edge.dropped), button("Bring back", () => restoreEdge(edge))]
      : drawn && html("div", { class: "row" },
        button("Reverse", () => set(tail, head, relation), { title: "Swap the two objects and keep the relation" }),
        button("Delete", () => set(head, tail, null))),
    measured([head.key, tail.key], ({ relations, measures }) => measures && [
      fact("Measured", relations.map((parts) => parts.filter(Boolean).map(words).join(", ")).join("; ") || "no relation holds"),
      table(["Measure", "Value", "Threshold"], measures),
    ]),
  ];
}

export function startDetails() {
  const shown = () => {
    if (!state.drawing || !state.selection) return {};
    const edge = findEdge(state.selection.edge);
    return { edge, objects: (edge ? [edge.head, edge.tail] : (state.selection.objects ?? [])).map(findObject).filter(Boolean) };
  };
  watch(() => [shown(), state.selection && [state.drawing.edges, state.view.settings]], () => {
    const { edge, objects = [] } = shown();
    $("#details").hidden = !objects.length;
    fill($("#details"), objects.length === 2 ? pairDetails(...objects, edge) : objects.map(objectDetails));
  });
}
