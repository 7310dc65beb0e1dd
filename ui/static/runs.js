// The gallery of a run, its filters and its tally.

import { $, button, choice, fill, html } from "./dom.js";
import { download, open } from "./files.js";
import { complain, current, order, own, post, state, watch } from "./store.js";

const OUTCOMES = ["all", "helped", "hurt", "wrong", "wrong everywhere", "failed"];
let wanted = { run: "", query: {}, page: 0 };
const [filters, results] = [html("div", { class: "filters card" }), html("div")];

export const openCase = (run, id, query, step = 0) => open("runs/open", { run, id, query, step }, "Opening the case");

export const verdicts = (card) => card.cells.map(({ column, prediction, score }) =>
  html("span", { class: `verdict ${score === null ? "" : score >= 0.5 ? "right" : "wrong"}` },
    score === null ? "" : score >= 0.5 ? "✓ " : "✗ ", `${column}: ${prediction === null ? "failed" : prediction || "(none)"}`));

async function load(changes = {}, keepFilters = false) {
  const asked = (wanted = { ...wanted, ...changes });
  const listing = await post(own("runs/list"), asked).catch(complain);
  if (!listing || asked !== wanted) return;
  if (!listing.runs.length) {
    return fill($("#runs"), html("div", { class: "card empty" }, html("h2", {}, "No run is on offer"),
      html("p", {}, "Make one, then start the app with its folder to go through its answers here."),
      html("pre", {}, "gom eval questions.csv --images photos -o runs/first\ngom serve --runs runs")));
  }
  if (!filters.isConnected) fill($("#runs"), filters, results);
  wanted = { ...wanted, run: listing.run, query: listing.query ?? {} };
  if (!keepFilters) drawFilters(listing);
  fill(results, listing.problem ? html("p", { class: "warning" }, listing.problem) : [tally(listing), gallery(listing)]);
}

function drawFilters({ runs, run, query, columns, types, tally: causes }) {
  const set = (name, keep) => (value) => load({ query: { ...wanted.query, [name]: value }, page: 0 }, keep);
  const labelled = (title, input) => html("label", {}, title, input);
  const select = (title, name, options) => labelled(title, choice(title, options, query[name], set(name)));
  const typed = (title, name, type, blank) => labelled(title, html("input", {
    type, name: title, min: 0, value: query[name] === blank ? "" : query[name],
    oninput: (event) => event.target.validity.valid && set(name, true)(event.target.value || blank),
  }));
  fill(filters, labelled("Run", choice("Run", runs, run, (value) => load({ run: value, query: {}, page: 0 }))), query && [
    select("Condition", "subject", columns), select("Against", "baseline", columns), select("Outcome", "outcome", OUTCOMES),
    select("Type", "type", [["", "any"], ...types]), select("Cause", "cause", [["", "any"], "untagged", ...Object.keys(causes)]),
    typed("Edges from", "least_edges", "number", 0), typed("Edges to", "most_edges", "number", 1000), typed("Text", "text", "search", ""),
  ]);
}

function tally({ run, query, matching, total, tally: causes, corrected, rescored }) {
  const mean = (side) => `${((100 * rescored.reduce((sum, pair) => sum + (pair[side] ?? 0), 0)) / rescored.length).toFixed(0)}%`;
  return html("div", { class: "heading", id: "tally" },
    html("b", {}, `${matching} of ${total} questions`),
    html("span", { class: "quiet" }, Object.entries(causes).filter(([, count]) => count).map((pair) => pair.join(" ")).join(" · ") || "No cause is tagged yet."),
    rescored.length > 0 && html("span", {}, `${rescored.length} corrected: ${mean(0)} before, ${mean(1)} after`),
    button(`Score ${corrected} corrected again`, () => order("rescore", { run, query }), { disabled: !corrected, id: "rescore" }),
    button("Export findings", () => download(own(`runs/findings?${new URLSearchParams({ run })}`))));
}

function gallery({ run, query, cards, matching, pageSize }) {
  const pages = Math.max(1, Math.ceil(matching / pageSize));
  const turn = (text, by) => button(text, () => load({ page: wanted.page + by }), { disabled: wanted.page + by < 0 || wanted.page + by >= pages });
  return [
    html("div", { class: "gallery" }, cards.map((card) => button([
      html("img", { src: own(`runs/thumbnail?${new URLSearchParams({ run, id: card.id })}`), alt: "", loading: "lazy" }),
      html("b", {}, card.question), card.truth && html("span", { class: "quiet" }, `Truth: ${card.truth}`), verdicts(card),
      html("small", {}, [...card.causes, card.edits && "corrected", card.note].filter(Boolean).join(" · ")),
    ], () => openCase(run, card.id, query), { class: "card", "data-question": card.id }))),
    html("div", { class: "row pager" }, turn("← Previous", -1), `Page ${wanted.page + 1} of ${pages}`, turn("Next →", 1)),
  ];
}

export function startRuns() {
  if (current()?.reviewing) wanted = { ...wanted, run: current().reviewing.run, query: current().reviewing.query };
  watch(() => state.tab === "runs" && [state.view.doing, state.queued], () => state.tab === "runs" && load());
}
