// Making elements, and bringing those on the page up to date without losing the focus.

/** @typedef {Node | string | false | null | undefined} Child */

/** An attribute that is null is left out. Text always stays text.
 * @param {string} tag @param {Record<string, string | number | boolean | null>} attributes
 * @param {Child[]} children */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null) made.setAttribute(name, String(value));
  }
  made.append(...children.filter((child) => typeof child === "string" || child instanceof Node));
  return made;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Give a node these children, changing only what differs.
 * @param {Node} parent @param {Node[]} wanted */
export function redraw(parent, wanted) {
  wanted.forEach((node, k) => {
    const old = parent.childNodes[k];
    if (!old) parent.appendChild(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (old instanceof Element && node instanceof Element) redrawElement(old, node);
    else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/** @param {Element} old @param {Element} wanted */
function redrawElement(old, wanted) {
  for (const name of old.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (old instanceof HTMLInputElement && old.value !== old.defaultValue) {
    old.value = old.defaultValue;
  }
  redraw(old, [...wanted.childNodes]);
}
