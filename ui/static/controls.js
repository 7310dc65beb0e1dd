// The settings, built from their declaration in gom_core/settings.py.

import { $, $$, choice, fill, html } from "./dom.js";
import { change, fillIn, settled, state, update, watch } from "./store.js";

const OPTION_NAMES = { vqa: "question", rec: "expression", class_id: "class and ID" };
const shows = new Map(); // by setting: puts a value into its inputs

async function set(name, value) {
  update({ problem: null, stopped: false });
  if (!fillIn(await change({ settings: { [name]: value } }))) shows.get(name)(state.view.settings[name], true);
}

function inputsFor({ name, title, type, step, minimum, maximum, enum: options }) {
  const shared = { "aria-label": title, "aria-describedby": `help-${name}`, "data-setting": name };
  if (options) {
    const select = choice(title, options.map((value) => [value, OPTION_NAMES[value] ?? value]), null, (value) => set(name, value));
    select.dataset.setting = name;
    return [select];
  }
  if (type === "boolean") return [html("input", { type: "checkbox", ...shared, onchange: (event) => set(name, event.target.checked) })];
  if (type === "string") return [html("textarea", { rows: name.startsWith("template") ? 3 : 2, ...shared, onchange: (event) => set(name, event.target.value) })];

  const range = { min: minimum, max: maximum, ...shared };
  const box = html("input", { type: "number", step: type === "integer" ? 1 : "any", ...range });
  const slider = step && html("input", { type: "range", step, ...range });
  // While typing, only whole values count: "0." is on its way to "0.6". Leaving the box reports a wrong one.
  box.oninput = () => box.value && box.validity.valid && set(name, box.valueAsNumber);
  box.onchange = () => set(name, box.value);
  if (slider) slider.oninput = () => set(name, (box.valueAsNumber = slider.valueAsNumber));
  return slider ? [box, slider] : [box];
}

function control(declared) {
  const inputs = inputsFor(declared);
  inputs[0].id = `setting-${declared.name}`;
  shows.set(declared.name, (value, evenIfInUse) => {
    for (const input of inputs.filter((input) => evenIfInUse || input !== document.activeElement)) {
      input[input.type === "checkbox" ? "checked" : "value"] = value;
    }
  });
  return html("div", { class: "control" }, html("label", { for: inputs[0].id }, declared.title), inputs,
    html("small", { id: `help-${declared.name}` }, declared.description));
}

// `field` is the list in the view that these boxes choose.
function checklist(field, options) {
  const onchange = async () => {
    update({ problem: null });
    await change({ [field]: $$(`[data-list=${field}]:checked`).map((box) => box.value) });
    showLists();
  };
  return options.map(([value, title]) =>
    html("label", { class: "check" }, html("input", { type: "checkbox", value, "data-list": field, onchange }), title));
}

function showLists() {
  const chosen = { conditions: state.view.conditions, mlms: state.view.mlms.length ? state.view.mlms : state.mlms?.slice(0, 1) };
  for (const box of $$("[data-list]")) box.checked = chosen[box.dataset.list].includes(box.value);
}

export function startControls() {
  const { controls, conditions } = state.page;
  const inGroup = (group) => controls.filter((declared) => declared.group === group).map(control);
  const folded = (title, ...content) => html("details", {}, html("summary", {}, title), content);
  const [main, ...others] = new Set(controls.map((declared) => declared.group));
  const mlms = html("div");
  fill($("#controls"), inGroup(main),
    folded("Compare", html("small", {}, "Each condition gets an answer when you ask."), checklist("conditions", Object.entries(conditions)), mlms),
    others.map((group) => folded(group, inGroup(group))));

  watch(() => state.view.settings, () => shows.forEach((show, name) => show(state.view.settings[name])));
  watch(() => state.mlms, () => {
    fill(mlms, state.mlms?.length > 1 && [html("h2", {}, "Models"), checklist("mlms", state.mlms.map((name) => [name, name]))]);
    showLists();
  });
  watch(() => [state.view.conditions, state.view.mlms], () => settled().then(showLists));
}
