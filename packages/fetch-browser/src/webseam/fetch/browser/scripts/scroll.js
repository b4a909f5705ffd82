// Scrolls through the page, so that lazy content loads, and back again.
//
// Everything is scrolled down. What opened below its top, as a chat does, may have more above, and
// is then taken to its top too.

const SCREENS_PER_SCROLL = 10;
const MAX_FRAME_MS = 250;
const MIN_SCROLLER_PIXELS = 100;

const clientHeightOf = getter(Element, "clientHeight");
const scrollHeightOf = getter(Element, "scrollHeight");
const scrollTopOf = getter(Element, "scrollTop");
const scrollElementTo = method(Element, "scrollTo");
const closest = method(Element, "closest");

const firstPositions = new Map(); // By scrolled element.
const heightsAtTop = new Map(); // By element: its height when it was last taken to its top.
const lastScrolled = new Set(); // The elements that the last `scrollOn` moved.
let addressBeforeScrolling = null; // Menus and feeds rewrite the address as one scrolls.

// Scrolls on, and tells whether there was anywhere to go. The last time it leaps to the end.
async function scrollOn(isLast) {
  // Without scripts nothing loads late, and none of our own timers would fire.
  const elements = matchMedia("(scripting: none)").matches ? [] : scrollers();
  if (elements.length) noteLists(elements);
  const upward = elements.filter(mayHaveMoreAbove);
  const downward = elements.filter((element) => !upward.includes(element));
  lastScrolled.clear();
  const wentUp = await visitTops(upward);
  const wentDown = await scrollDown(downward, isLast);
  return wentUp || wentDown;
}

// The window, and the panes and frames that scroll in its stead.
function scrollers() {
  const found = new Set([document.scrollingElement]);
  for (const node of displayedNodes()) {
    if (typeOf(node) !== Node.ELEMENT_NODE) continue;
    if (tagOf(node) === "body") found.add(documentOf(node).scrollingElement);
    const isPane = mayScroll(getComputedStyle(node));
    if (isPane && clientHeightOf(node) >= MIN_SCROLLER_PIXELS) found.add(node);
  }
  return [...found].filter((element) => element && rangeOf(element) > 0);
}

async function scrollDown(elements, isLast) {
  for (let screens = 0; screens < SCREENS_PER_SCROLL; screens++) {
    const moved = elements.filter((element) => {
      const leap = isLast ? roomBelow(element) / (SCREENS_PER_SCROLL - screens) : 0;
      return moveTo(element, scrollTopOf(element) + Math.max(leap, clientHeightOf(element)));
    });
    if (!moved.length) return screens > 0;
    for (const element of moved) lastScrolled.add(element);
    await nextFrame();
  }
  return true;
}

// A menu that shows the current page, or a page at its #fragment, is lower for another reason.
function mayHaveMoreAbove(element) {
  const isDownThrough = heightsAtTop.has(element) || roomBelow(element) < 1;
  if (!openedLower.has(element) || !isDownThrough) return false;
  const menu = closest(element, FURNITURE);
  const isAtFragment = isWindow(element) && firstMatchIn(element, ":target");
  return !isAtFragment && !(menu && isFurniture(menu));
}

// Goes by way of the end, since there is no telling at which end an element has grown.
async function visitTops(elements) {
  const grown = elements.filter((element) => scrollHeightOf(element) !== heightsAtTop.get(element));
  if (!grown.length) return false;
  spotVirtualLists();
  for (const element of grown) moveTo(element, scrollHeightOf(element));
  await nextFrame();
  for (const element of grown) {
    lastScrolled.add(element);
    heightsAtTop.set(element, scrollHeightOf(element));
    moveToTop(element);
  }
  await nextFrame();
  spotVirtualLists();
  return true;
}

// Headers fold and menus change as one scrolls, and the page is to be read as it first showed.
async function scrollBack() {
  for (const [element, top] of firstPositions) moveTo(element, top);
  if (firstPositions.size) await nextFrame();
}

// Tells whether the element moved.
function moveTo(element, top) {
  const before = scrollTopOf(element);
  scrollElementTo(element, { top, behavior: "instant" });
  if (scrollTopOf(element) === before) return false;
  addressBeforeScrolling ??= location.href;
  if (!firstPositions.has(element)) firstPositions.set(element, before);
  return true;
}

function moveToTop(element) {
  return moveTo(element, -rangeOf(element));
}

function mayScroll(style) {
  return /auto|scroll/.test(style.overflowY);
}

function isWindow(element) {
  return element === documentOf(element).scrollingElement;
}

function rangeOf(element) {
  return scrollHeightOf(element) - clientHeightOf(element);
}

// A reversed column is at 0 at its end, and at less above.
function roomAbove(element) {
  const isReversed = !isWindow(element) && isReversedColumn(getComputedStyle(element));
  return scrollTopOf(element) + (isReversed ? rangeOf(element) : 0);
}

function roomBelow(element) {
  return rangeOf(element) - roomAbove(element);
}

// Observers of scrolling are told after a frame is drawn.
function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, MAX_FRAME_MS);
  });
}
