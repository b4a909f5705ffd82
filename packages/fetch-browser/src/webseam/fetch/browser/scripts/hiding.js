// Says in inline style how the computed style hides an element or its text. Nothing is deleted
// here: the extractor alone tells planted text from a closed accordion.

const FAR_PIXELS = 999;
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
    const fades = /all|opacity/.test(style.transitionProperty) && parseFloat(style.transitionDuration);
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
  if (margin <= -FAR_PIXELS && !descendantsOf(element, "* *").length) return true;
  if (style.position === "static" && style.transform === "none") return false;
  const box = boxOf(element);
  if (!box.width || !box.height) return false;
  const view = documentOf(element).defaultView;
  const beyondLeft = -(box.right + view.scrollX);
  const beyondTop = -(box.bottom + view.scrollY);
  const beyondRight = box.left - view.innerWidth;
  // Slides and wide tables reach some way out too, and are there to be read.
  return isOutOfFlow(style)
    ? Math.max(beyondLeft, beyondTop, beyondRight - 5 * FAR_PIXELS) >= 0
    : Math.max(beyondLeft, beyondTop) >= 5 * FAR_PIXELS;
}

function isFlat(element, style) {
  if (!/hidden|clip/.test(style.overflow) || /^(inline|contents)$/.test(style.display)) return false;
  if (!Element.prototype.checkVisibility.call(element)) return false; // It has no box to measure.
  const { width, height } = boxOf(element);
  return Math.min(width, height) <= 1 && !descendantsOf(element, "* *").length;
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
    const isPainted = style.backgroundImage !== "none" || channelsOf(style.backgroundColor)?.[3] !== 0;
    return isPainted && isOutOfFlow(style) && (!part || style.content !== "none");
  });
}
