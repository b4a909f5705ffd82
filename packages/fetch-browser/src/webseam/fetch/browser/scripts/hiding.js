// Says in inline style how the computed style hides an element or its text. Nothing is deleted
// here: the extractor alone tells planted text from a closed accordion.

const FAR_PIXELS = 999;
const VERY_FAR_PIXELS = 1500;
const SECTION_ELEMENTS = 8;
const MIN_OPACITY = 0.05;
const MIN_FONT_PIXELS = 2;
const MIN_COLOUR_DISTANCE = 8; // In the channel that differs most, out of 255.
const PICTURES = new Set(["img", "video", "canvas", "svg", "iframe", "object", "embed"]);
const WHITE = [255, 255, 255, 1];

const descendantsOf = method(Element, "querySelectorAll");

// How an element is put out of sight with all that it holds, or "".
function hidingOfElement(element, style) {
  if (style.display === "none") return "display:none";
  if (style.visibility !== "visible" && !hasVisibleDescendant(element)) return "visibility:hidden";
  if (style.contentVisibility === "hidden") return "content-visibility:hidden";
  if (Number(style.opacity) < MIN_OPACITY) {
    const isTimed = parseFloat(style.transitionDuration) > 0;
    const fades = isTimed && /all|opacity/.test(style.transitionProperty);
    return fades ? "opacity:0;transition:opacity" : "opacity:0";
  }
  if (isClippedAway(style)) return "clip:rect(0,0,0,0)";
  if (isMovedAway(element, style)) return "left:-9999px";
  if (isFlat(element, style)) return "height:0;overflow:hidden";
  return "";
}

// How an element's own text is made unreadable, or "". Its children may be readable again.
function hidingOfText(element, style, backdrop) {
  if (style.visibility !== "visible") return "visibility:hidden";
  if (parseFloat(style.fontSize) < MIN_FONT_PIXELS) return "font-size:0";
  if (blendsIn(style, backdrop) && !mayLieOnPicture(element)) return "color:transparent";
  return "";
}

function hasVisibleDescendant(element) {
  const isVisible = (each) => getComputedStyle(each).visibility === "visible";
  return Array.prototype.some.call(descendantsOf(element, "*"), isVisible);
}

// Layouts give whole columns a far margin or no height, and what they hold still shows.
function isSmall(element) {
  return descendantsOf(element, "*").length < SECTION_ELEMENTS;
}

function isOutOfFlow(style) {
  return style.position === "absolute" || style.position === "fixed";
}

function isClippedAway(style) {
  return (
    (isOutOfFlow(style) && /^rect\([01]px, [01]px, [01]px/.test(style.clip)) ||
    /^(inset\((50|100)%\)|circle\(0)/.test(style.clipPath) ||
    /^matrix\((0, 0,|[^,]+, [^,]+, 0, 0,)/.test(style.transform) ||
    style.scale === "0"
  );
}

function isMovedAway(element, style) {
  if (parseFloat(style.textIndent) <= -FAR_PIXELS) return true;
  const margin = Math.min(parseFloat(style.marginLeft), parseFloat(style.marginTop));
  if (margin <= -FAR_PIXELS && isSmall(element)) return true;
  if (style.position === "static" && style.transform === "none") return false;
  const box = boxOf(element);
  if (!box.width || !box.height) return false;

  // It must be out of the page by its own doing, and not carried there by a slide or a pane.
  const { scrollX, scrollY, innerWidth } = documentOf(element).defaultView;
  const { x, y } = ownOffset(element, style);
  const beyondLeft = x < 0 ? -(box.right + scrollX) : -1;
  const beyondTop = y < 0 ? -(box.bottom + scrollY) : -1;
  const beyondRight = x >= VERY_FAR_PIXELS ? box.left - innerWidth : -1;
  // In the flow, a row of slides moves some way out too, and is there to be read.
  return isOutOfFlow(style)
    ? Math.max(beyondLeft, beyondTop, beyondRight) >= 0
    : Math.max(beyondLeft, beyondTop) >= VERY_FAR_PIXELS;
}

function ownOffset(element, style) {
  const { e, f } = new DOMMatrix(style.transform);
  return { x: element.offsetLeft + e, y: element.offsetTop + f };
}

function isFlat(element, style) {
  const clips = /hidden|clip/.test(style.overflow) && !/^(inline|contents)$/.test(style.display);
  if (!clips) return false;
  if (!Element.prototype.checkVisibility.call(element)) return false; // It has no box to measure.
  const { width, height } = boxOf(element);
  return Math.min(width, height) <= 1 && isSmall(element);
}

// Red, green, blue and alpha, or null for a colour in another notation.
function channelsOf(colour) {
  if (!colour.startsWith("rgb")) return null;
  const [red, green, blue, alpha = 1] = colour.match(/[\d.]+/g).map(Number);
  return [red, green, blue, alpha];
}

// The plain colour behind an element's text, or null if there is no telling.
function backdropOf(style, behind) {
  const own = channelsOf(style.backgroundColor);
  if (style.backgroundImage !== "none" || !own) return null;
  if (own[3] === 1) return own;
  return own[3] === 0 && !style.colorScheme.includes("dark") ? behind : null;
}

function blendsIn(style, backdrop) {
  const colour = channelsOf(style.webkitTextFillColor);
  if (!colour || !backdrop) return false;
  const distances = [0, 1, 2].map((channel) => Math.abs(colour[channel] - backdrop[channel]));
  if (Math.max(...distances) * colour[3] >= MIN_COLOUR_DISTANCE) return false;
  return style.textShadow === "none" && !parseFloat(style.webkitTextStrokeWidth);
}

let paintedBoxes = null;

// White letters over a photograph are legible, though their ancestors are white too.
function mayLieOnPicture(element) {
  paintedBoxes ??= [...displayedNodes()].filter(paintsBehindOthers).map(boxOf);
  const box = boxOf(element);
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  return paintedBoxes.some((it) => it.left < x && x < it.right && it.top < y && y < it.bottom);
}

function paintsBehindOthers(node) {
  if (typeOf(node) !== Node.ELEMENT_NODE) return false;
  if (PICTURES.has(tagOf(node))) return true;
  return [null, "::before", "::after"].some((part) => {
    const style = getComputedStyle(node, part);
    const isClear = channelsOf(style.backgroundColor)?.[3] === 0;
    const isPainted = style.backgroundImage !== "none" || !isClear;
    return isPainted && isOutOfFlow(style) && (!part || style.content !== "none");
  });
}
