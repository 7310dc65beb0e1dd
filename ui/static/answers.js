// The answers side by side, and exactly what each was sent.

import { ask } from "./asking.js";
import { $, button, fill, html, table, words } from "./dom.js";
import { current, own, state, watch } from "./store.js";

const STATES = { waiting: "Waiting", stopped: "Stopped", "not applicable": "Not applicable: this picture has no IDs to answer with." };

function showSent(answer) {
  const dialog = fill($("#sent"),
    html("div", { class: "heading" }, html("h2", {}, `Sent for: ${answer.title}`), button("Close", () => dialog.close())),
    html("img", { src: own(`picture/${answer.picture}`), alt: "The picture that was sent" }),
    html("pre", {}, answer.prompt),
    table(["model", "picture", ...Object.keys(answer.decoding).map(words), "seconds"],
      [[answer.model, answer.size.join(" × "), ...Object.values(answer.decoding).map(String), answer.seconds.toFixed(1)]]),
    html("p", {}, html("b", {}, "Reply: "), answer.text),
    html("p", {}, html("b", {}, "Read as: "), answer.prediction ?? "nothing yet"));
  dialog.showModal();
}

const said = (answer) => answer.parts.map(({ text, key }) => {
  if (key === undefined) return text;
  if (key === null) return html("mark", { class: "made-up", title: "No object in the picture has this ID" }, text);
  return html("button", { type: "button", class: "mention", "data-object": key }, text);
});

export function answerCard(answer, { earlier, withModel, hooks = true } = {}) {
  const marks = hooks ? { "data-condition": answer.condition, "data-state": answer.state, "data-stale": String(answer.stale) } : {};
  const picture = html("img", { src: own(`picture/${answer.picture}`), alt: "" });
  return html("article", { class: `answer card ${answer.stale ? "stale" : ""}`, ...marks },
    button(picture, () => showSent(answer), { class: "thumb", name: `${answer.condition} ${answer.model}`, "aria-label": `What was sent for ${answer.title}`, title: "See what was sent" }),
    html("div", {},
      html("h2", {}, answer.title, withModel && ` · ${answer.model}`),
      html("p", { class: `said ${answer.state}` }, said(answer)),
      answer.given && html("p", { class: "quiet given" }, `Sent ${answer.given}. ${answer.given_because}`),
      STATES[answer.state] && html("p", { class: "quiet" }, STATES[answer.state]),
      answer.state === "done" && !answer.text && html("p", { class: "quiet" }, "The model gave an empty answer."),
      answer.error && html("p", { class: "warning" }, answer.error),
      answer.made_up_ids.length > 0 && html("p", { class: "warning" }, `Made up: ${answer.made_up_ids.join(", ")}`),
      earlier && html("p", { class: "before" }, button("Before", () => showSent(earlier), { class: "link", name: false }), `: ${earlier.text}`),
      answer.stale && html("p", { class: "quiet" }, "Stale. ", button("Ask again", () => ask(), { class: "link", name: false }))));
}

export function startAnswers() {
  watch(() => [current()?.answers, current()?.earlier, state.view.conditions, state.view.asking, state.queued?.kind], () => {
    const { answers = [], earlier = [] } = current() ?? {};
    const withModel = new Set(answers.map((answer) => answer.model)).size > 1;
    const cards = state.view.conditions.map((condition) => {
      const given = answers.filter((answer) => answer.condition === condition);
      const before = (answer) => earlier.find((one) => one.condition === condition && (!withModel || one.model === answer.model));
      return given.length ? given.map((answer) => answerCard(answer, { earlier: before(answer), withModel }))
        : html("article", { class: "answer card blank" }, html("h2", {}, state.page.conditions[condition]),
          html("p", { class: "quiet" }, state.view.asking && current().question ? "Waiting" : "Ask a question to get an answer."));
    });
    fill($("#answers"), cards);
  });
}
