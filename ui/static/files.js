// Photos, cases and examples in; exports out.

import { $, $$, button, fill, html } from "./dom.js";
import { act, address, complain, current, fillIn, own, send, settled, state, update } from "./store.js";

async function upload(kind, file) {
  const limit = state.page.uploadLimits[kind];
  if (file.size > limit) return update({ problem: `${file.name} is past the limit of ${limit / 2 ** 20} MB.` });
  await open(`upload/${kind}?name=${encodeURIComponent(file.name)}`, file, `Reading ${file.name}`);
}

export async function open(path, body, busy) {
  update({ problem: null, stopped: false });
  const view = await act(path, body, busy);
  if (!view) return null;
  if (view.case.question) $("#question textarea").value = view.case.question;
  update({ tab: state.tab === "runs" ? "inspect" : state.tab, selection: null, queued: null });
  return fillIn(view);
}

const take = (file) => upload(/\.gom$/i.test(file.name) ? "case" : "photo", file);

export async function download(url) {
  try {
    update({ problem: null });
    await settled();
    update({ busy: "Preparing the file" });
    const response = await send(url);
    const name = decodeURIComponent(response.headers.get("content-disposition").split("''")[1]);
    const link = html("a", { href: URL.createObjectURL(await response.blob()), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  } catch (error) {
    complain(error);
  } finally {
    update({ busy: null });
  }
}

export function exampleButtons() {
  return Object.entries(state.page.examples).map(([name, question]) =>
    button([html("img", { src: address(`examples/${name}`), alt: "", loading: "lazy" }), html("span", {}, question)],
      () => open(`example/${name}`), { "data-example": name }));
}

export function startFiles() {
  const handlers = { "#photo input": take, "#open-case": (file) => upload("case", file), "#open-coco": (file) => upload("coco", file) };
  for (const [selector, handle] of Object.entries(handlers)) {
    const input = $(selector);
    input.onchange = () => {
      const [file] = input.files;
      $("#open-menu").open = false;
      if (file) handle(file);
      input.value = ""; // so that the same file can be chosen again
    };
    input.onchange(); // one may have been chosen while the page was starting
  }
  for (const [type, source] of [["paste", "clipboardData"], ["drop", "dataTransfer"]]) {
    document.addEventListener(type, (event) => {
      const [file] = event[source].files;
      if (!file) return;
      event.preventDefault();
      if (current() && /\.json$/i.test(file.name)) upload("coco", file);
      else take(file);
    });
  }
  document.addEventListener("dragover", (event) => event.preventDefault());
  for (const place of $$(".examples")) fill(place, exampleButtons());
  fill($("#save-menu div"), Object.entries(state.page.exports).map(([kind, title]) =>
    button(title, () => download(own(`export/${kind}`)), { class: "item", "data-export": kind })));
}
