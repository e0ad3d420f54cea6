// Builds elements. Users' text goes in as text nodes, and is never parsed as HTML.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * A function among the attributes listens to the event of its name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | (() => unknown)>} attributes
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, () => void value());
    else if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces the children. If one had the focus, the new one of the same `data-key` gets it.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  const focused = document.activeElement;
  const key = element.contains(focused) && focused?.getAttribute("data-key");
  element.replaceChildren(...children.flat().flatMap((child) => (child ? [child] : [])));
  const heir = key && element.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/**
 * @param {string} words
 * @param {() => unknown} click
 * @param {Record<string, string | boolean>} [more]
 */
export function button(words, click, more = {}) {
  return h("button", { type: "button", "data-key": words, click, ...more }, words);
}

/**
 * A button that shows a sign, and says its name and its key to those who ask.
 * @param {string} sign
 * @param {string} name
 * @param {string} key
 * @param {() => unknown} click
 */
export function iconButton(sign, name, key, click) {
  return button(sign, click, { class: "icon", "aria-label": name, title: `${name} (${key})` });
}

/**
 * @param {string} words
 * @param {() => string} text
 */
export function copyButton(words, text) {
  const element = button(words, async () => {
    const copied = navigator.clipboard?.writeText(text()) ?? Promise.reject(new Error("no clipboard"));
    element.textContent = await copied.then(() => "Copied", () => "The browser refused");
    setTimeout(() => (element.textContent = words), 1500);
  });
  return element;
}

/**
 * A message of the checker, with what it has between backticks as code.
 * @param {string} message
 */
export function prose(message) {
  return message.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/**
 * A picture that the program drew, in which all text is escaped.
 * @param {string} markup
 */
export function picture(markup) {
  const parsed = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
  return /** @type {SVGSVGElement} */ (/** @type {Element} */ (document.adoptNode(parsed)));
}

/**
 * Scrolls `pane`, and nothing around it, until `target` can be seen below its first `top` pixels.
 * @param {Element} pane
 * @param {Element} target
 */
export function reveal(pane, target, top = 0) {
  const [outer, inner] = [pane.getBoundingClientRect(), target.getBoundingClientRect()];
  /** @type {(start: number, end: number, from: number, to: number) => number} */
  const shift = (start, end, from, to) =>
    (from >= start && to <= end) || (from <= start && to >= end)
      ? 0
      : from - start - Math.max(0, (end - start - (to - from)) / 2);
  pane.scrollBy(
    shift(outer.left, outer.left + pane.clientWidth, inner.left, inner.right),
    shift(outer.top + top, outer.top + pane.clientHeight, inner.top, inner.bottom),
  );
}
