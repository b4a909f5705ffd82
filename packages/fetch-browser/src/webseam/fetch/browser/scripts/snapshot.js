// Writes the flat tree as HTML that needs no script and no style sheet to be read.

const MAX_DEPTH = 500;
const MAX_DATA_URL_CHARS = 1000;

const words = (text) => new Set(text.split(" "));
const VOID = words("area base br col embed hr img input link meta source track wbr");
// A parser would take what these hold for raw text, or would drop it.
const RENAMED = { iframe: "div", frame: "div", frameset: "body", xmp: "pre", plaintext: "pre" };
// Scripts can put these in a paragraph, but a parser would end the paragraph before them.
const ENDS_PARAGRAPH = words(
  "address article aside blockquote dd details div dl dt fieldset figure footer form h1 h2 h3 h4 " +
    "h5 h6 header hr li main menu nav ol p pre section table ul",
);
const DROPPED_ATTRIBUTES = words("style srcdoc d points");
const KEPT_STYLE = /^(white-space|text-align|font-weight|font-style|user-select)\s*:/;
const KEPT_SCRIPT = /^(application\/ld\+json|math\/)/i;
const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

const animationsOf = method(Document, "getAnimations");
const firstElementOf = getter(Element, "firstElementChild");

async function snapshot(maxChars) {
  await scrollBack();
  prepareToWrite();
  const writer = new Writer(maxChars, gatheredRows());
  const root = rootOf(document);
  if (root) writer.element(root, { depth: 0, backdrop: WHITE, isJudged: true });
  return {
    url: addressBeforeScrolling ?? location.href,
    html: `<!doctype html>${writer.pieces.join("")}`.slice(0, maxChars).toWellFormed(),
    truncated: writer.truncated,
  };
}

// What is fading in counts as there, and what was measured earlier may have moved.
function prepareToWrite() {
  paintedBoxes = null;
  for (const animation of animationsOf(document)) {
    const ends = Number.isFinite(animation.effect?.getComputedTiming().endTime);
    if (ends && animation.playbackRate) animation.finish();
  }
}

class Writer {
  pieces = [];
  truncated = false;
  paragraphEnders = 0;

  constructor(room, rowsByList = new Map()) {
    this.room = room;
    this.rowsByList = rowsByList;
  }

  write(piece) {
    this.pieces.push(piece);
    this.room -= piece.length;
    this.truncated ||= this.room < 0;
  }

  // `outer` has what the ancestors decide: depth, backdrop, isJudged, isInvisible and isInFrame.
  element(element, outer) {
    const written = tagOf(element);
    if (UNSHOWN.has(written)) return this.script(element);
    if (outer.depth > MAX_DEPTH) return void (this.truncated = true);

    const style = getComputedStyle(element);
    const isJudged = outer.isJudged && !isAlwaysKept(element);
    const isHiddenAlready = outer.isInvisible && style.visibility !== "visible";
    const hiding = isJudged && !isHiddenAlready ? hidingOfElement(element, style) : "";
    const inner = {
      depth: outer.depth + 1,
      backdrop: backdropOf(style, outer.backdrop),
      isJudged,
      isInvisible: isHiddenAlready || (hiding !== "" && style.visibility !== "visible"),
      isInFrame: outer.isInFrame || FRAMES.has(written),
    };

    let tag = outer.isInFrame && written === "body" ? "div" : (RENAMED[written] ?? written);
    // Style sheets set spans apart, and without them their words would run together.
    const isApart = !/^(inline|contents|none|ruby.*)$/.test(style.display);
    const gap = isApart && isJudged && style.whiteSpaceCollapse === "collapse" ? " " : "";
    const attributes = attributesAsText(element, hiding, outer.isInFrame);
    const start = this.pieces.length;
    this.write(`${gap}<${tag}${attributes}>`);
    if (ENDS_PARAGRAPH.has(tag)) this.paragraphEnders++;
    if (VOID.has(tag)) return;

    const endersBefore = this.paragraphEnders;
    this.children(element, style, inner);
    if (tag === "p" && this.paragraphEnders > endersBefore) {
      tag = "div";
      this.pieces[start] = `<div${attributes}>`;
    }
    this.write(`</${tag}>${gap}`);
  }

  children(element, style, inner) {
    if (this.rowsByList.has(element)) return this.write(this.rowsByList.get(element));
    let hiding;
    const children = [...shownChildren(element)];
    if (hasLastRowFirst(element, style)) children.reverse();
    for (const child of children) {
      if (this.room < 0) return;
      if (typeOf(child) === Node.ELEMENT_NODE) this.element(child, inner);
      if (typeOf(child) !== Node.TEXT_NODE) continue;
      const text = escaped(child.data.slice(0, this.room + 1));
      const needsJudging = inner.isJudged && !inner.isInvisible && text.trim();
      if (needsJudging) hiding ??= hidingOfText(element, style, inner.backdrop);
      this.write(needsJudging && hiding ? `<span style="${hiding}">${text}</span>` : text);
    }
  }

  // Only metadata and formulas are kept.
  script(element) {
    const type = attributeOf(element, "type") ?? "";
    if (tagOf(element) !== "script" || !KEPT_SCRIPT.test(type)) return;
    const harmless = type.includes("json") ? "\\u003c" : "< ";
    const text = textOf(element).replace(/<(?=[/!])/g, harmless);
    this.write(`<script type="${escaped(type)}">${text}</script>`);
  }
}

// The head is never displayed, and typeset formulas hide the MathML that says what they mean.
function isAlwaysKept(element) {
  const child = firstElementOf(element);
  const wrapsMath = child && tagOf(child) === "math" && textOf(child) === textOf(element);
  return wrapsMath || ["head", "math", "svg", "select", "textarea"].includes(tagOf(element));
}

function attributesAsText(element, hiding, isInFrame) {
  let text = "";
  for (const { name, value } of attributesOf(element)) {
    const isBulk = value.length > MAX_DATA_URL_CHARS && value.startsWith("data:");
    if (isBulk || DROPPED_ATTRIBUTES.has(name) || /["'<>]/.test(name)) continue;
    // A frame's addresses are relative to the frame.
    const isRelative = isInFrame && (name === "href" || name === "src");
    const absolute = isRelative && typeof element[name] === "string" ? element[name] : value;
    text += ` ${name}="${escaped(absolute)}"`;
  }
  const declared = (attributeOf(element, "style") ?? "").split(";").map((each) => each.trim());
  const style = [...declared.filter((each) => KEPT_STYLE.test(each)), hiding].filter(Boolean);
  return style.length ? `${text} style="${escaped(style.join(";"))}"` : text;
}

function escaped(text) {
  return text.replace(/[&<>"]/g, (character) => ESCAPES[character]);
}
