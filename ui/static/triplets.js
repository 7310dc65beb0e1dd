// The graph as text: its triplets and objects, and what was dropped.

import { $, button, fill, html } from "./dom.js";
import { setEdge } from "./editing.js";
import { edit, state, watch } from "./store.js";

export const restoreObject = (object) => edit({ edit: { op: "restore", key: object.key } });
export const restoreEdge = (edge) => setEdge(edge.head, edge.tail, edge.relation);

export const chip = (object) =>
  html("button", { type: "button", class: "chip", name: object.key, "data-object": object.key, style: `--colour: ${object.colour}` },
    object.name, !object.dropped && !object.name.includes("_") && ` ${object.label}`, object.edited && " ✎");

const triplet = (edge) =>
  html("button", { type: "button", class: "triplet", name: edge.key, "data-edge": edge.key },
    edge.triplet.split(/(?=--\()|(?<=-->)/).map((part) => html("span", {}, part)), edge.edited && " ✎");

const dropped = (shown, reason, restore) =>
  html("li", {}, shown, html("small", {}, reason), button("Bring back", restore, { class: "link", name: false }));

function drawTriplets({ edges, objects, ghosts, ghostEdges, dropped: total }) {
  const listed = ghosts.length + ghostEdges.length;
  const doubtful = state.drawing.ready ? ghosts.filter((ghost) => ghost.doubtful) : [];
  fill($("#triplets"),
    html("h2", {}, "Triplets"),
    edges.length ? html("ul", {}, edges.map((edge) => html("li", {}, triplet(edge)))) : html("p", { class: "quiet" }, "No relation is drawn."),
    html("h2", {}, "Objects"),
    html("div", { class: "chips" }, objects.map(chip)),
    doubtful.length > 0 && !state.ghosts && [
      html("h2", {}, "Doubtful"),
      html("ul", { class: "dropped" }, doubtful.map((ghost) => dropped(chip(ghost), ghost.dropped, () => restoreObject(ghost)))),
    ],
    state.ghosts && [
      html("h2", {}, listed < total ? `Dropped (${listed} of ${total})` : "Dropped"),
      html("ul", { class: "dropped" },
        ghosts.map((ghost) => dropped(chip(ghost), ghost.dropped, () => restoreObject(ghost))),
        ghostEdges.map((edge) => dropped(triplet(edge), edge.dropped, () => restoreEdge(edge)))),
    ]);
}

export function startTriplets() {
  watch(() => [state.drawing?.id, state.ghosts], () => {
    if (!state.drawing) return fill($("#triplets"), html("h2", {}, "Triplets"), html("p", { class: "quiet" }, "They appear here once there is a photo."));
    fill($("#remarks"), state.drawing.notes.map((note) => html("p", { class: "warning" }, note)));
    drawTriplets(state.drawing);
  });
}
