// Watching the text, and scrolling so that lazy content loads.

const SCREENS_PER_SCROLL = 10;
const MAX_FRAME_MS = 250;
const MIN_SCROLLER_PIXELS = 200;
const MAX_WAITING_CHARS = 200;
const MAX_MENU_LINKS = 100;

const MAIN = "main, [role=main], #app, #root, #__next, #__nuxt, #content, #main, app-root";
const FURNITURE =
  "header, nav, footer, aside, [role=banner], [role=navigation], [role=contentinfo], " +
  "#header, #nav, #menu, #footer, #sidebar, .header, .nav, .navbar, .menu, .footer, .sidebar";
const SPINNER = "[aria-busy=true], [role=progressbar], [class*=spinner], [class*=skeleton]";
// In any language, up to three words that trail off.
const WAITING = /^(loading|(\p{L}+,? ){0,2}\p{L}+ ?(\.\.\.|…))$/iu;

const clientHeightOf = getter(Element, "clientHeight");
const scrollHeightOf = getter(Element, "scrollHeight");
const scrollTopOf = getter(Element, "scrollTop");
const scrollElementTo = method(Element, "scrollTo");
const matches = method(Element, "matches");
const firstMatchIn = method(Element, "querySelector");
const allMatchesIn = method(Document, "querySelectorAll");
const isVisible = method(Element, "checkVisibility");
const innerTextOf = getter(HTMLElement, "innerText");
const shownTextOf = (element) => (element instanceof HTMLElement ? innerTextOf(element) : "");

const firstPositions = new Map(); // By scrolled element.
let addressBeforeScrolling = null; // Menus and feeds rewrite the address as one scrolls.

function glance() {
  let length = 0;
  let ownLength = 0;
  let digest = 0;
  const ofTheSite = new Set();
  for (const node of displayedNodes()) {
    const isOfTheSite = ofTheSite.has(parentOf(node));
    if (typeOf(node) !== Node.TEXT_NODE) {
      if (isOfTheSite || isFurniture(node)) ofTheSite.add(node);
      continue;
    }
    const text = node.data.trim().replace(/\d+/g, "0");
    length += text.length;
    if (!isOfTheSite) ownLength += text.length;
    for (let index = 0; index < text.length; index++) {
      digest = (digest * 31 + text.charCodeAt(index)) | 0;
    }
  }
  return {
    is_parsed: document.readyState !== "loading",
    length,
    own_length: ownLength,
    says_to_wait: saysToWait(),
    digest,
  };
}

// A wrapper of the whole page may be named for the menu that it has.
function isFurniture(element) {
  return matches(element, FURNITURE) && !firstMatchIn(element, `${MAIN}, article`);
}

// Whether the place of the main content has little but a word such as "Loading…", or a spinner.
function saysToWait() {
  return [...allMatchesIn(document, `body, ${MAIN}`)].some((element) => {
    if (!isVisible(element)) return false;
    const links = [...descendantsOf(element, "a")];
    if (links.length > MAX_MENU_LINKS) return false;
    const text = shownTextOf(element);
    const linked = links.reduce((sum, link) => sum + textOf(link).trim().length, 0);
    if (text.length - linked > MAX_WAITING_CHARS) return false;
    const spins = [...descendantsOf(element, SPINNER)].some((each) => isVisible(each));
    return spins || text.split("\n").some((line) => WAITING.test(line.trim()));
  });
}

// Observers of scrolling are told after a frame is drawn.
function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, MAX_FRAME_MS);
  });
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
