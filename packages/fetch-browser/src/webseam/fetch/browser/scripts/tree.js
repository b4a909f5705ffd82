// The flat tree: what is shown, with shadow roots, slots and frames in their places.

// A form's fields shadow its properties (<input name="childNodes">), even in an isolated world.
// So nodes are read through their prototypes.
function getter(type, name) {
  const { get } = Object.getOwnPropertyDescriptor(type.prototype, name);
  return (node) => get.call(node);
}

function method(type, name) {
  return (node, ...rest) => type.prototype[name].apply(node, rest);
}

const typeOf = getter(Node, "nodeType");
const childrenOf = getter(Node, "childNodes");
const textOf = getter(Node, "textContent");
const documentOf = getter(Node, "ownerDocument");
const parentOf = getter(Node, "parentElement");
const parentNodeOf = getter(Node, "parentNode");
const contains = method(Node, "contains");
const tagOf = getter(Element, "localName");
const attributesOf = getter(Element, "attributes");
const shadowOf = getter(Element, "shadowRoot");
const slotOf = getter(Element, "assignedSlot");
const attributeOf = method(Element, "getAttribute");
const boxOf = method(Element, "getBoundingClientRect");
const rootOf = getter(Document, "documentElement");
const bodyOf = getter(Document, "body");

const UNSHOWN = new Set(["script", "style", "noscript", "template"]);
const FRAMES = new Set(["iframe", "frame"]);
const MIN_FRAME_PIXELS = 2;

// The body of a frame that is of this origin and large enough to be seen, or null.
function frameBody(frame) {
  const isFolded = !frame.checkVisibility(); // As in a tab, which the extractor may yet keep.
  const isSeen = isFolded || Math.min(frame.clientWidth, frame.clientHeight) >= MIN_FRAME_PIXELS;
  return isSeen && frame.contentDocument ? bodyOf(frame.contentDocument) : null;
}

function shownChildren(element) {
  const tag = tagOf(element);
  if (FRAMES.has(tag) && "contentDocument" in element) {
    const body = frameBody(element);
    return body ? [body] : [];
  }
  const assigned = tag === "slot" ? element.assignedNodes?.() : null;
  return assigned?.length ? assigned : childrenOf(shadowOf(element) ?? element);
}

// The element among whose `shownChildren` this one is, or null.
function shownParent(element) {
  if (element === bodyOf(documentOf(element)) && documentOf(element) !== document) {
    return documentOf(element).defaultView?.frameElement ?? null;
  }
  const parent = parentNodeOf(element);
  const isShadowRoot = parent && typeOf(parent) === Node.DOCUMENT_FRAGMENT_NODE;
  return slotOf(element) ?? (isShadowRoot ? parent.host : parentOf(element)) ?? null;
}

// Each displayed element and text node, in order.
function* displayedNodes() {
  const waiting = [bodyOf(document) ?? rootOf(document)].filter(Boolean);
  while (waiting.length) {
    const node = waiting.pop();
    if (typeOf(node) === Node.TEXT_NODE) yield node;
    if (typeOf(node) !== Node.ELEMENT_NODE || UNSHOWN.has(tagOf(node))) continue;
    if (getComputedStyle(node).display === "none") continue;
    yield node;
    const children = shownChildren(node);
    for (let index = children.length - 1; index >= 0; index--) waiting.push(children[index]);
  }
}
