// Scrolls through the page, so that lazy content loads, and back again.

const SCREENS_PER_SCROLL = 10;
const MAX_FRAME_MS = 250;
const MIN_SCROLLER_PIXELS = 200;

const clientHeightOf = getter(Element, "clientHeight");
const scrollHeightOf = getter(Element, "scrollHeight");
const scrollTopOf = getter(Element, "scrollTop");
const scrollElementTo = method(Element, "scrollTo");

const firstPositions = new Map(); // By scrolled element.
let addressBeforeScrolling = null; // Menus and feeds rewrite the address as one scrolls.

// Scrolls on by some screens, and tells whether there was anywhere to go.
async function scrollOn() {
  // Without scripts nothing loads late, and none of our own timers would fire.
  const elements = matchMedia("(scripting: none)").matches ? [] : scrollers();
  const address = location.href;
  if (elements.some(canScroll)) noteLists(elements);
  let screens = 0;
  while (screens < SCREENS_PER_SCROLL && elements.filter(scrollOneScreen).length) {
    addressBeforeScrolling ??= address;
    screens++;
    await nextFrame();
  }
  return screens > 0;
}

// The window, and the panes and frames that scroll in its stead.
function scrollers() {
  const found = new Set([document.scrollingElement]);
  for (const node of displayedNodes()) {
    if (typeOf(node) !== Node.ELEMENT_NODE) continue;
    if (tagOf(node) === "body") found.add(documentOf(node).scrollingElement);
    const scrolls = /auto|scroll/.test(getComputedStyle(node).overflowY);
    if (scrolls && clientHeightOf(node) >= MIN_SCROLLER_PIXELS) found.add(node);
  }
  return [...found].filter(Boolean);
}

function canScroll(element) {
  return scrollTopOf(element) + clientHeightOf(element) < scrollHeightOf(element);
}

// Tells whether the element moved.
function scrollOneScreen(element) {
  const top = scrollTopOf(element);
  scrollElementTo(element, { top: top + clientHeightOf(element), behavior: "instant" });
  const hasMoved = scrollTopOf(element) > top;
  if (hasMoved && !firstPositions.has(element)) firstPositions.set(element, top);
  return hasMoved;
}

// Headers fold and menus change as one scrolls, and the page is to be read as it first showed.
async function scrollBack() {
  for (const [element, top] of firstPositions) {
    scrollElementTo(element, { top, behavior: "instant" });
  }
  if (firstPositions.size) await nextFrame();
}

// Observers of scrolling are told after a frame is drawn.
function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, MAX_FRAME_MS);
  });
}
