// Starts the panels, and holds what they share: tabs, menus and the status line.

import { $, $$, fill, html, table } from "./dom.js";
import { address, change, complain, connect, current, fillIn, send, state, update, watch } from "./store.js";
import { startAnswers } from "./answers.js";
import { startAsking } from "./asking.js";
import { startControls } from "./controls.js";
import { startDetails } from "./details.js";
import { startEditing } from "./editing.js";
import { startFiles } from "./files.js";
import { startLinking } from "./linking.js";
import { startOverlay } from "./overlay.js";
import { startReview } from "./review.js";
import { startRuns } from "./runs.js";
import { startTeach } from "./teach.js";
import { startReasoning } from "./reasoning.js";
import { startTriplets } from "./triplets.js";

function startTabs() {
  for (const tab of $$("[data-tab-button]")) tab.onclick = () => update({ tab: tab.dataset.tabButton });
  watch(() => [state.tab, !current()], () => {
    Object.assign($("#gom").dataset, { tab: state.tab, empty: !current() });
    for (const tab of $$("[data-tab-button]")) {
      tab.setAttribute("aria-current", tab.dataset.tabButton === state.tab);
      $(`#${tab.dataset.tabButton}`).hidden = tab.dataset.tabButton !== state.tab;
    }
  });
}

function startMenus() {
  const close = (keep) => $$(".menu[open]").forEach((menu) => menu !== keep && (menu.open = false));
  document.addEventListener("click", (event) => close(event.target.closest(".menu button") ? null : event.target.closest(".menu")));
  document.addEventListener("keydown", (event) => event.key === "Escape" && close());
}

function startStatus() {
  const doing = () => state.busy ?? state.view.doing ?? (state.queued && "Waiting for a turn");
  watch(() => [doing(), state.problem, state.view.error, current()?.origin], () => {
    const problem = state.problem ?? state.view.error;
    $("#doing").textContent = doing() ?? (problem ? "" : (current()?.origin ?? ""));
    $("#doing").classList.toggle("busy", Boolean(doing()));
    $("#problem").textContent = problem ?? "";
  });
}

async function followModels() {
  const { set, models } = await (await send(address("models"))).json();
  const loading = !set || models.some((model) => /^(Loading|Downloading)/.test(model.state));
  const failed = models.some((model) => !/^(Loading|Downloading|ready|not loaded)/.test(model.state));
  $("#models summary").textContent = failed ? "Models: a problem" : loading ? "Models: loading" : `Models: ${set}`;
  fill($("#models div"), set
    ? table(["Role", "Model", "State", "Device", "Weights"],
      models.map((m) => [m.role, m.model, m.state, m.device, m.megabytes ? `${m.megabytes} MB` : ""]))
    : html("p", {}, "Choosing a set for this machine."));
  update({ mlms: models.filter((model) => model.role === "MLM").map((model) => model.model) });
  const waiting = loading || models.find((model) => model.role === "MLM").state === "not loaded";
  if (waiting && !failed) setTimeout(() => followModels().catch(complain), 1500);
}

function startNotes() {
  const notes = $("#notes textarea");
  notes.oninput = () => change({ notes: notes.value });
  watch(() => [current()?.notes, current()?.photo.digest], () => {
    if (document.activeElement !== notes) notes.value = current()?.notes ?? "";
    if (notes.value) $("#notes").open = true;
  });
}

while (!$("#gom")) await new Promise(requestAnimationFrame);
try {
  await connect();
} catch (error) {
  $("#problem").textContent = error.message;
  throw error;
}
for (const start of [startTabs, startMenus, startStatus, startNotes, startFiles, startAsking, startControls, startOverlay,
  startEditing, startReasoning, startTriplets, startDetails, startAnswers, startTeach, startRuns, startReview, startLinking]) start();
update();
fillIn(state.view);
$("#models").ontoggle = () => followModels().catch(complain);
followModels().catch(complain);
$("#gom").dataset.ready = "true";
