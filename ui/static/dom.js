// Building elements. Strings always become text nodes, so users' text is never read as markup.

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Replaces the children. Focus moves to the new element of the same name, so a redraw does not lose the keyboard.
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.getAttribute("name");
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  if (focused) $(`[name="${CSS.escape(focused)}"]`, element)?.focus({ preventScroll: true });
  return element;
}

export const button = (text, onclick, attributes = {}) =>
  html("button", { type: "button", name: typeof text === "string" && text, onclick, ...attributes }, text);

export function choice(name, options, current, onchange) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return html("select", { name, "aria-label": name, onchange: (event) => onchange(event.target.value) },
    pairs.map(([value, text]) => html("option", { value, selected: value === current }, text)));
}

export const table = (header, rows) =>
  html("table", {}, html("tr", {}, header.map((cell) => html("th", {}, cell))),
    rows.map((row) => html("tr", {}, row.map((cell) => html("td", {}, cell)))));

export const isTyping = (event) =>
  event.target.matches?.("textarea, select, input:not([type=checkbox], [type=file])") ?? false;

export const words = (name) => name.replaceAll("_", " ");
