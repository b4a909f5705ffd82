// Sums up the displayed text, so that two glances tell whether the page is still changing.

const MAX_WAITING_CHARS = 200;
const MAX_MENU_LINKS = 100;

const MAIN = "main, [role=main], #app, #root, #__next, #__nuxt, #content, #main, app-root";
const FURNITURE =
  "header, nav, footer, aside, [role=banner], [role=navigation], [role=contentinfo], " +
  "#header, #nav, #menu, #footer, #sidebar, .header, .nav, .navbar, .menu, .footer, .sidebar";
const SPINNER = "[aria-busy=true], [role=progressbar], [class*=spinner], [class*=skeleton]";
// In any language, up to three words that trail off.
const WAITING = /^(loading|(\p{L}+,? ){0,2}\p{L}+ ?(\.\.\.|…))$/iu;

const matches = method(Element, "matches");
const firstMatchIn = method(Element, "querySelector");
const allMatchesIn = method(Document, "querySelectorAll");
const isVisible = method(Element, "checkVisibility");
const innerTextOf = getter(HTMLElement, "innerText");
const shownTextOf = (element) => (element instanceof HTMLElement ? innerTextOf(element) : "");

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
