// The step-through of the current photo, and the paper's seven conditions.

import { answerCard } from "./answers.js";
import { ask } from "./asking.js";
import { $, button, fill, html, isTyping, svg } from "./dom.js";
import { exampleButtons } from "./files.js";
import { caption, extent, rectangle, toDrawing } from "./overlay.js";
import { complain, current, order, own, post, state, update, watch } from "./store.js";

const CAPTION = { letter: 7, line: 13 };
let steps = [];
let index = 0;

// Moves a caption down a line at a time until it clears the earlier ones, since boxes often share a corner.
function apart(text, taken) {
  const x = Number(text.getAttribute("x"));
  const end = x + CAPTION.letter * text.textContent.length;
  let y = Number(text.getAttribute("y"));
  while (taken.some((other) => x < other.end && other.x < end && Math.abs(y - other.y) < CAPTION.line)) y += CAPTION.line;
  taken.push({ x, end, y });
  text.setAttribute("y", y);
  return text;
}

function picture(step) {
  const [width, height] = extent();
  const { digest } = current().photo;
  const marks = svg("g");
  marks.innerHTML = step.marks ?? ""; // escaped by gom_core/marks/svg.py
  const taken = [];
  const boxes = (step.boxes ?? []).map(({ box, label, colour, faint }) =>
    svg("g", { class: faint ? "box faint" : "box" }, rectangle(toDrawing(box), { stroke: colour }), !faint && apart(caption(label, toDrawing(box)), taken)));
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": step.title },
    svg("image", { href: own(`picture/${step.depth ? "depth-" : ""}${digest}`), width, height, preserveAspectRatio: "none" }), marks, boxes);
}

function go(to) {
  index = Math.max(0, Math.min(to, steps.length - 1));
  draw();
}

function cards(conditions) {
  return conditions.map((condition) => {
    const answer = current().answers.find((one) => one.condition === condition);
    return answer ? answerCard(answer, { hooks: false })
      : html("article", { class: "answer card blank" }, html("h2", {}, state.page.conditions[condition]), html("p", { class: "quiet" }, "Not asked yet."));
  });
}

function draw() {
  if (!current()) {
    return fill($("#teach"), html("div", { class: "card empty" }, html("h2", {}, "Pick a photo to step through the method"), html("div", { class: "examples" }, exampleButtons())));
  }
  const step = steps[Math.min(index, steps.length - 1)];
  if (!step) return;
  fill($("#teach"),
    html("nav", { class: "steps", "aria-label": "Steps" },
      steps.map((one, number) => button(`${number + 1}. ${one.title}`, () => go(number), { "aria-current": String(one === step) }))),
    html("div", { class: "lesson" },
      html("div", { class: "card figure" }, picture(step)),
      html("div", { class: "card words" }, html("h2", {}, step.title), html("p", {}, step.text),
        step.depth === false && html("p", { class: "warning" }, state.view.settings.depth === "off" ? "Depth is switched off." : "The depth map is not made yet."),
        step.list && html("ul", {}, step.list.map((line) => html("li", {}, line))),
        step.prompt && html("pre", {}, step.prompt),
        step.answers && cards(state.view.conditions),
        html("div", { class: "row" }, button("← Back", () => go(index - 1), { disabled: step === steps[0] }),
          button("Next →", () => go(index + 1), { class: "primary", disabled: step === steps.at(-1) })))),
    html("div", { class: "heading" }, html("h2", {}, "The paper's seven conditions"),
      button("Ask under all seven", () => ($("#question textarea").value.trim() ? ask("ask all seven") : update({ problem: "Type a question first." })))),
    html("div", { class: "seven" }, cards(state.page.paperConditions)));
}

export function startTeach() {
  const teaching = () => state.tab === "teach";
  watch(() => teaching() && [current()?.photo.digest], () => {
    steps = [];
    index = 0;
  });
  watch(() => teaching() && [state.drawing?.id, current()?.photo.digest, current()?.question, state.view.settings], async () => {
    if (!teaching()) return;
    const id = state.drawing?.id;
    const loaded = current() ? await post(own("steps")).catch(complain) : [];
    if (!loaded || id !== state.drawing?.id) return;
    steps = loaded;
    draw();
    const lacksDepth = steps.some((step) => step.depth === false) && state.view.settings.depth !== "off";
    if (lacksDepth && !state.view.doing && !state.queued && !state.view.error && !state.stopped) order("look at everything");
  });
  watch(() => teaching() && [current()?.answers], () => teaching() && draw());
  document.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1 }[event.key];
    if (!by || !teaching() || isTyping(event) || $("dialog[open]")) return;
    event.preventDefault();
    go(index + by);
  });
}
