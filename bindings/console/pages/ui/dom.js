// Builds elements. A string is always text: nothing in the console parses markup.

/** @typedef {Node | string | false | null | undefined} Part */
/** @typedef {Part | Part[] | (Part | Part[])[]} Content */
/** @typedef {string | Record<string, string | number | boolean | undefined | Function>} Traits */

/**
 * @param {Content[]} content
 * @returns {Node[]}
 */
export function nodesOf(content) {
  return content.flat(2).flatMap((part) => {
    if (!part) return [];
    return typeof part === 'string' ? document.createTextNode(part) : part;
  });
}

/**
 * @param {Element} element
 * @param {Traits} traits
 * @param {Content[]} content
 */
function furnish(element, traits, content) {
  const named = typeof traits === 'string' ? { class: traits || undefined } : traits;
  for (const [name, value] of Object.entries(named)) {
    if (typeof value === 'function') Reflect.set(element, name, value);
    else if (value !== undefined && value !== false)
      element.setAttribute(name, value === true ? '' : String(value));
  }
  for (const node of nodesOf(content)) element.append(node);
}

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Traits} traits Its classes; or its attributes and handlers.
 * @param {Content[]} content
 */
export function tag(name, traits = '', ...content) {
  const element = document.createElement(name);
  furnish(element, traits, content);
  return element;
}

/**
 * @param {string} name
 * @param {Traits} traits
 * @param {Content[]} content
 */
export function shape(name, traits, ...content) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', name);
  furnish(element, traits, content);
  return element;
}

/**
 * @param {Element} element
 * @param {Content[]} content
 */
export function fill(element, ...content) {
  element.replaceChildren(...nodesOf(content));
}

/** @param {string} id Of an element of index.html. */
export function landmark(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Moves the focus to the first control in `element`.
 * @param {Element} element
 */
export function focusWithin(element) {
  const control = element.querySelector('input, select, textarea, button');
  if (control instanceof HTMLElement) control.focus();
}
