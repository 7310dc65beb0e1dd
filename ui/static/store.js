// The page's copy of the visitor's workspace, and the one orderly line to the server.

const ROOT = new URL("..", import.meta.url);
const TOKEN = "gom-inspector-token";

export const state = {
  page: null, // what never changes: controls, conditions, examples
  view: null,
  drawing: null,
  selection: null, // {objects: [one or two keys]} or {edge: key}
  tool: "select",
  ghosts: false,
  tab: "inspect",
  busy: null, // what the page itself is waiting for
  problem: null,
  queued: null, // an order that the server has not begun
};

const panels = [];

// Calls `draw` whenever one of the values that `inputs` lists has changed.
export function watch(inputs, draw) {
  panels.push({ inputs, draw, last: null });
}

export function update(changes = {}) {
  Object.assign(state, changes);
  for (const panel of panels) {
    const now = JSON.stringify(panel.inputs());
    if (now !== panel.last) {
      panel.last = now;
      panel.draw();
    }
  }
}

export const address = (path) => new URL(path, ROOT).href;
export const own = (path) => address(`${state.view.token}/${path}`);
export const current = () => state.view?.case;

export async function send(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server cannot be reached. Check that it is running, then try again.");
  });
  if (response.ok) return response;
  const isOurs = response.headers.get("content-type")?.includes("json");
  throw new Error((isOurs && (await response.json()).error) || `The server failed (HTTP ${response.status}). Its terminal has the details.`);
}

export async function post(url, body = {}) {
  const asJson = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  return (await send(url, { method: "POST", ...(body instanceof Blob ? { body } : asJson) })).json();
}

export const complain = (error) => update({ problem: error.message });

function accept(view) {
  const drawing = view.case ? (view.drawing ?? state.drawing) : null;
  const samePhoto = view.case?.photo.digest === current()?.photo.digest;
  update({ view, drawing, selection: samePhoto ? state.selection : null });
}

let line = Promise.resolve();

// Requests that return a view run one after another, so an older reply never overwrites a newer one, and a question
// waits for an upload under way. Resolves to null if the server refuses.
export function act(path, body, busy = null) {
  line = line.then(async () => {
    try {
      if (busy) update({ busy });
      const view = await post(own(path), typeof body === "function" ? body() : body);
      accept(view);
      return view;
    } catch (error) {
      complain(error);
      return null;
    } finally {
      update({ busy: null });
    }
  });
  return line;
}

let unsent = null;
let sending = null;

// Changes that pile up behind a request go out together, so a dragged slider keeps up and its last value counts.
export function change(values = {}) {
  if (!unsent) {
    unsent = {};
    sending = act("change", () => {
      const message = { ...unsent, known: state.drawing?.id };
      unsent = null;
      return message;
    });
  }
  Object.assign(unsent, values, { settings: { ...unsent.settings, ...values.settings } });
  return sending;
}

export const settled = () => line;

let tickets = 0;

// Starts model work through Gradio's queue.
export function order(kind, more = {}) {
  const ticket = ++tickets;
  update({ queued: { ticket, kind } });
  window.dispatchEvent(new CustomEvent("gom-order", { detail: { token: state.view.token, kind, ticket, ...more } }));
}

// After a change: the picture is redrawn already, and any mask or depth that it lacks follows.
export function fillIn(view) {
  if (view?.case && !state.drawing.ready && !view.doing && !state.queued) order("look");
  return view;
}

export async function edit(message) {
  update({ problem: null });
  return fillIn(await act("edit", message, message.click || message.edit?.box ? "Outlining the object" : null));
}

export async function connect() {
  const { page, view } = await post(address("hello"), { token: sessionStorage.getItem(TOKEN) });
  sessionStorage.setItem(TOKEN, view.token);
  Object.assign(state, { page, view, drawing: view.drawing ?? null });

  window.addEventListener("gom-bell", async (event) => {
    if (!event.detail) return;
    const wasWorking = state.view.doing;
    const view = await change();
    if (parseInt(event.detail) >= state.queued?.ticket) update({ queued: null });
    // A slider that moved while the models were at work may have called for more.
    if (wasWorking && !view?.error && !state.stopped) fillIn(view);
  });
  window.addEventListener("gom-refused", () =>
    update({ queued: null, problem: "The server could not take this on: its queue or your GPU quota may be full, or it hit an error. Your work is kept. Try again shortly." }));
  window.addEventListener("pagehide", () => navigator.sendBeacon(own("stop")));
}
