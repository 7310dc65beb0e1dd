// The bar above a run's case: step through the filter, tag the cause, add a note.

import { $, button, fill, html, isTyping, svg } from "./dom.js";
import { canvas, caption, rectangle, toDrawing } from "./overlay.js";
import { openCase, verdicts } from "./runs.js";
import { complain, current, own, post, state, update, watch } from "./store.js";

let card = null;
let saving = Promise.resolve();
const trueBox = svg("g", { class: "box truth" });
const reviewing = () => state.tab === "inspect" && current()?.reviewing;

// In order, and each for the case that was open when it was made.
function save(values) {
  const { run, id } = reviewing();
  Object.assign(card, values);
  saving = saving.then(() => post(own("runs/tag"), { run, id, ...values })).catch(complain);
}

function toggle(cause) {
  const had = card.causes.includes(cause);
  card.tally[cause] += had ? -1 : 1;
  save({ causes: had ? card.causes.filter((other) => other !== cause) : [...card.causes, cause] });
  draw();
}

async function step(by) {
  await saving;
  const { run, id, query } = reviewing();
  await openCase(run, id, query, by);
}

function draw() {
  fill($("#review"),
    html("div", { class: "row" },
      button("← Gallery", () => saving.then(() => update({ tab: "runs" }))),
      html("span", { class: "joined" }, button("‹", () => step(-1), { "aria-label": "Previous case", title: "K" }), button("›", () => step(1), { "aria-label": "Next case", title: "J" })),
      html("span", { class: "quiet" }, card.position ? `${card.position} of ${card.matching}` : "now outside the filter", ` · ${card.id}`),
      card.truth && html("b", {}, `Truth: ${card.truth}`), verdicts(card)),
    html("div", { class: "row" },
      Object.entries(card.tally).map(([cause, count], index) => button([html("kbd", {}, String(index + 1)), ` ${cause}`, count > 0 && html("small", {}, ` ${count}`)],
        () => toggle(cause), { name: cause, "data-cause": cause, "aria-pressed": String(card.causes.includes(cause)) })),
      html("input", {
        name: "note", "aria-label": "Note on this case", placeholder: "Note (N)", value: card.note,
        oninput: (event) => save({ note: event.target.value }),
        onkeydown: (event) => ["Enter", "Escape"].includes(event.key) && event.target.blur(),
      })));
  fill(trueBox, card.box && [rectangle(toDrawing(card.box), { stroke: "#fff" }), caption("truth", toDrawing(card.box))]);
}

export function startReview() {
  canvas.append(trueBox);
  watch(reviewing, async () => {
    const opened = reviewing();
    card = null;
    fill(trueBox);
    $("#review").hidden = !opened;
    $("#review").inert = true;
    if (!opened) return;
    const loaded = await saving.then(() => post(own("runs/card"), opened)).catch(complain);
    if (!loaded || reviewing()?.id !== opened.id) return;
    card = loaded;
    $("#review").inert = false;
    draw();
  });
  document.addEventListener("keydown", (event) => {
    if (!card || isTyping(event) || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || $("dialog[open]")) return;
    const by = { j: 1, ArrowRight: 1, k: -1, ArrowLeft: -1 }[event.key];
    const cause = Object.keys(card.tally)[Number(event.key) - 1];
    if (by) step(by);
    else if (cause) toggle(cause);
    else if (event.key === "n") $("#review [name=note]").focus();
    else return;
    event.preventDefault();
  });
}
