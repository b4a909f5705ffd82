// The rows that an element holds: their texts, and their places in what scrolls them.

const MIN_ROWS = 3;
const SAME_PLACE_PIXELS = 2;
const MIN_PICTURE_PIXELS = 200; // A smaller one without words may stand in for a row to come.
const SKELETON = /^(loading\W*|\.\.\.|…)$/i;

const childCountOf = getter(Element, "childElementCount");

// The rows that have their text, in the order of scrolling. Spacers and skeletons have none.
function rowsIn(element, scroller) {
  const view = isWindow(scroller) ? { top: 0 } : boxOf(scroller);
  const isFlipped = !isWindow(scroller) && isUpsideDown(scroller);
  const scrolled = scrollTopOf(scroller);
  const rows = [];
  for (const node of element ? elementsIn(element) : []) {
    const text = textOfRow(node);
    if (!text || SKELETON.test(text)) continue;
    const { top, bottom, left, height } = boxOfRow(node);
    if (!height) continue;
    const start = scrolled + (isFlipped ? view.bottom - bottom : top - view.top);
    rows.push({ node, text, top: start, bottom: start + height, left });
  }
  return rows.sort((one, other) => one.top - other.top || one.left - other.left);
}

function elementsIn(element) {
  return [...shownChildren(element)].filter((node) => typeOf(node) === Node.ELEMENT_NODE);
}

// A row may have all its words in shadow roots, or be a picture.
function textOfRow(node) {
  if (typeOf(node) === Node.TEXT_NODE) return node.data.trim();
  if (typeOf(node) !== Node.ELEMENT_NODE || UNSHOWN.has(tagOf(node))) return "";
  const own = textOf(node).trim() || attributeOf(node, "alt");
  if (own) return own;
  const source = boxOf(node).height >= MIN_PICTURE_PIXELS && attributeOf(node, "src");
  return source || [...shownChildren(node)].map(textOfRow).join("");
}

function boxOfRow(row) {
  const box = boxOf(row);
  return box.height ? box : boxOf(leadingBoxOf(row));
}

// A row with `display: contents` has no box, and is where its first cell is.
function leadingBoxOf(row) {
  if (boxOf(row).height || getComputedStyle(row).display !== "contents") return row;
  const cells = elementsIn(row).map(leadingBoxOf);
  return cells.find((cell) => boxOf(cell).height) ?? row;
}

// Whether an element stays in view as the scroller moves.
function isPinned(element, scroller) {
  if (!element || element === scroller) return false;
  const { position, top, bottom } = getComputedStyle(leadingBoxOf(element));
  const sticks = position === "sticky" && (top !== "auto" || bottom !== "auto");
  return sticks || position === "fixed" || isPinned(shownParent(element), scroller);
}

// A chat keeps its last row in view by a reversed column, or by flipping itself and each row.
function hasLastRowFirst(element, style) {
  if (childCountOf(element) < 2) return false;
  if (isReversedColumn(style)) return isReversedList(element, style);
  const isFlipped = isUpsideDown(element) || isUpsideDown(parentOf(element) ?? element);
  return isFlipped && elementsIn(element).filter(isUpsideDown).length >= 2;
}

// A layout is best read as it is written, and numbers and terms would go to the wrong rows.
function isReversedList(element, style) {
  const rows = elementsIn(element);
  if (rows.some((row) => getComputedStyle(row).order !== "0")) return false;
  if (mayScroll(style)) return true;
  const alike = rows.filter((row) => tagOf(row) === tagOf(middleOf(rows)));
  return alike.length >= MIN_ROWS && !["ol", "dl"].includes(tagOf(element));
}

function isReversedColumn(style) {
  return style.flexDirection === "column-reverse" && style.display.endsWith("flex");
}

function isUpsideDown(element) {
  return /^matrix\(-?1, 0, 0, -1,/.test(getComputedStyle(element).transform);
}

function middleOf(rows) {
  return rows[rows.length >> 1];
}

function textsOf(rows) {
  return rows.map((row) => row.text);
}

function commonEnd(one, other) {
  const shift = other.length - one.length;
  return one.slice(one.findLastIndex((item, index) => item !== other[index + shift]) + 1);
}
