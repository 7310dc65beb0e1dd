// The question bar.

import { $ } from "./dom.js";
import { act, change, current, order, settled, state, update, watch } from "./store.js";

export async function ask(kind = "ask") {
  const question = $("#question textarea").value;
  update({ problem: null, stopped: false, tab: state.tab === "runs" ? "inspect" : state.tab });
  await settled();
  // An upload that was refused meanwhile: do not ask about the photo before it.
  if (!state.problem && (await change({ question }))) order(kind);
}

export function startAsking() {
  const box = $("#question textarea");
  $("#ask-bar").onsubmit = (event) => {
    event.preventDefault();
    ask();
  };
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    ask();
  };
  $("#stop").onclick = () => {
    update({ stopped: true });
    act("stop");
  };
  // A new photo has no question yet, and keeps what is typed.
  watch(() => [current()?.question, current()?.photo.digest], () => {
    if (current()?.question && document.activeElement !== box) box.value = current().question;
  });
  watch(() => [state.view.doing, state.view.settings.task], () => {
    $("#stop").disabled = !state.view.doing;
    box.placeholder = state.view.settings.task === "rec"
      ? "Describe one object, such as: the banana on the right" : "Ask about the photo, then press Enter";
  });
}
