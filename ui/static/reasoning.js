// Under the question: how it was read, each step, and the verdict or why there is none.

import { $, fill, html } from "./dom.js";
import { current, state, watch } from "./store.js";

const HEADLINES = {
  "not found": "Not found", undecided: "No verdict", "not understood": "Not understood", "not asked": "For the model",
};

const step = ({ text, keys }) => html("li", {}, keys.length
  ? html("button", { type: "button", class: "step", name: false, "data-step": JSON.stringify(keys) }, text) : text);

function panel(status, headline, why, reading, steps = []) {
  return [
    html("div", { class: "working" },
      html("p", { class: "reading" }, reading && [html("b", {}, "Read as: "), reading]),
      html("ol", {}, steps.map(step))),
    html("div", { class: "says", "data-status": status }, html("h2", {}, "What the graph says"), headline, html("p", {}, why)),
  ];
}

function content() {
  const waiting = (why, reading) => panel("waiting", null, why, reading);
  if (!state.drawing) return waiting("Choose a photo and ask about it.");
  if (!current().question) return waiting("Ask where things are, how many there are, or which is nearer.");
  const { status, answer, sureness, sentences, reading, steps } = state.drawing.evidence;
  // A verdict from half the models' output would be a guess.
  if (!state.drawing.ready) return waiting(state.view.doing ? "Still looking." : "The search did not finish. Ask again.", reading);
  const headline = [html("strong", {}, answer ?? HEADLINES[status]), sureness && html("span", { class: "sureness" }, sureness)];
  return panel(status, headline, sentences.join(" "), reading, steps);
}

export function startReasoning() {
  watch(() => [state.drawing?.id, current()?.question, !state.drawing?.ready && state.view.doing], () => fill($("#evidence"), content()));
}
