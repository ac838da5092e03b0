// Refreshes content in place, so that the focus, selected text and open details outlast it.
import { nodesOf } from './dom.js';

const HANDLERS = ['onclick', 'onchange'];

/**
 * What stands for a thing has a `data-key`, so that a focused button never comes to mean another.
 * @param {Node} node
 */
function identityOf(node) {
  return `${node.nodeName} ${node instanceof Element ? node.getAttribute('data-key') : ''}`;
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function copyTraits(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (name !== 'open' && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name === 'open' || old.getAttribute(name) === value) continue;
    // The content security policy lets a script set styles, but not the attribute.
    if (name === 'style' && old instanceof HTMLElement) old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of HANDLERS) Reflect.set(old, name, Reflect.get(fresh, name));
  if (old instanceof HTMLInputElement && fresh instanceof HTMLInputElement)
    old.checked = fresh.checked;
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function patchNode(old, fresh) {
  if (old instanceof Element && fresh instanceof Element) {
    const choice = fresh instanceof HTMLSelectElement ? fresh.value : '';
    copyTraits(old, fresh);
    patchChildren(old, [...fresh.childNodes]);
    if (old instanceof HTMLSelectElement) old.value = choice;
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
  return old;
}

/**
 * @param {Element} parent
 * @param {Node[]} children
 */
function patchChildren(parent, children) {
  const unused = Map.groupBy([...parent.childNodes], identityOf);
  const wanted = children.map((fresh) => {
    const old = unused.get(identityOf(fresh))?.shift();
    return old ? patchNode(old, fresh) : fresh;
  });
  for (const node of [...unused.values()].flat()) node.remove();
  /** @type {Node | null} */
  let place = parent.firstChild;
  for (const node of wanted) {
    if (node === place) place = node.nextSibling;
    else parent.insertBefore(node, place);
  }
}

/**
 * Makes the children of `parent` equal to `content`.
 * @param {Element} parent
 * @param {import('./dom.js').Content[]} content
 */
export function patch(parent, ...content) {
  const focused = document.activeElement;
  patchChildren(parent, nodesOf(content));
  // An element that moves loses the focus.
  if (focused instanceof HTMLElement && focused !== document.activeElement)
    focused.focus({ preventScroll: true });
}
