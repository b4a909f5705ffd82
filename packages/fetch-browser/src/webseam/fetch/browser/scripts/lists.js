// Spots virtual lists. Such a list holds only the rows in view, and redraws as one scrolls.
//
// Before the page is scrolled, every element with several rows is noted. One that then leaves the
// places of some rows empty, and has rows elsewhere, is virtual. So is one that loses rows when the
// page is scrolled back.

const MIN_SHIFT_PIXELS = 100;

const isConnected = getter(Node, "isConnected");

const places = new Map(); // By element: its parent and index, as a redraw may replace it.
const noted = new Map(); // By element: its `List`.
const openedLower = new Set(); // Scrollers that were below their top when they first showed rows.

class List {
  isVirtual = false;
  footerTexts = []; // Of the rows that end the list wherever it is scrolled to, such as a total.

  constructor(element, scroller) {
    this.original = element;
    this.scroller = scroller;
    this.firstRows = this.currentRows();
    this.firstHeight = scrollHeightOf(scroller);
  }

  get element() {
    return successorOf(this.original);
  }

  currentRows() {
    return rowsIn(this.element, this.scroller);
  }

  // Whether more than a screen is empty between a row, if any, and the list's "top" or "bottom".
  isBlankBeyond(row, edge) {
    if (!row) return true;
    const blank = Math.abs(boxOfRow(row.node)[edge] - boxOf(this.element)[edge]);
    const isMeasurable = boxOf(this.element).height > 0 && !isUpsideDown(this.scroller);
    return isMeasurable && blank > clientHeightOf(this.scroller);
  }

  // Whether rows are missing between two that are drawn.
  hasHoleBetween(above, below) {
    const height = below.top - above.bottom;
    if (height <= SAME_PLACE_PIXELS) return false;
    const wasThere = (row) => row.top >= above.bottom - 1 && row.bottom <= below.top + 1;
    return height > clientHeightOf(this.scroller) || this.firstRows.some(wasThere);
  }

  compareWithFirstSight() {
    const rows = this.currentRows();
    this.isVirtual = Math.abs(this.shiftOf(rows)) > MIN_SHIFT_PIXELS && this.hasLostRows(rows);
    if (!this.isVirtual) return;
    const texts = textsOf(rows);
    const isUnique = (text) => texts.indexOf(text) === texts.lastIndexOf(text);
    this.footerTexts = commonEnd(texts, textsOf(this.firstRows)).filter(isUnique);
  }

  // How much further down than at first the list draws its rows.
  shiftOf(rows) {
    return rows.length ? middleOf(rows).top - middleOf(this.firstRows).top : 0;
  }

  hasLostRows(rows) {
    const texts = new Set(textsOf(rows));
    const isVacant = ({ node, top, bottom }) =>
      !rows.some((row) => row.top < bottom && row.bottom > top) && !isPinned(node, this.element);
    if (this.firstRows.some((row) => !texts.has(row.text) && isVacant(row))) return true;

    // Where lines repeat, those that went may read like those that came.
    const textsByNode = new Map(rows.map((row) => [row.node, row.text]));
    const isRedrawn = (row) => textsByNode.get(row.node) !== row.text;
    const fillsView = rows.at(-1).bottom - rows[0].top > clientHeightOf(this.scroller) / 2;
    const isMostlyAlike = fillsView && texts.size <= rows.length / 2;
    const suspects = isMostlyAlike ? this.firstRows : this.firstRows.filter(isRedrawn);
    return !this.isCarried(rows) && suspects.some(isVacant);
  }

  // Rows that begin as they did may be the same ones, kept in view or pushed by what grew above.
  isCarried(rows) {
    const opening = (each) => textsOf(each.slice(0, MIN_ROWS));
    if (commonEnd(opening(rows), opening(this.firstRows)).length < MIN_ROWS) return false;
    const shift = this.shiftOf(rows);
    const growth = scrollHeightOf(this.scroller) - this.firstHeight;
    const isPushed = shift * growth > 0 && Math.abs(shift) <= Math.abs(growth) + MIN_SHIFT_PIXELS;
    return isPushed || isPinned(middleOf(rows).node, this.scroller);
  }

  isPastItsStart(rows) {
    return this.shiftOf(rows) > MIN_SHIFT_PIXELS && !this.isCarried(rows);
  }

  // Whether it has dropped rows from an end, and left the others where they were.
  isTrimmedFrom(earlierRows) {
    const earlier = earlierRows.filter((row) => !isPinned(row.node, this.element));
    const rows = this.currentRows().filter((row) => !isPinned(row.node, this.element));
    const isAmong = (others, { text, top }) =>
      others.some((row) => row.text === text && Math.abs(row.top - top) <= SAME_PLACE_PIXELS);
    if (rows.length < MIN_ROWS || earlier.length < MIN_ROWS) return false;
    const [first, last] = [rows[0], rows.at(-1)];
    return (
      (earlier[0].bottom <= first.top + 1 && isAmong(earlier, first)) ||
      (earlier.at(-1).top >= last.bottom - 1 && isAmong(earlier, last))
    );
  }
}

function successorOf(element) {
  if (isConnected(element)) return element;
  const place = places.get(element);
  const parent = place && successorOf(place.parent);
  return parent && elementsIn(parent)[place.index];
}

function noteLists(scrollers) {
  const scrollerOf = new Map(scrollers.map((scroller) => [scroller, scroller]));
  const known = new Set([...noted.values()].map((list) => list.scroller));
  for (const element of displayedNodes()) {
    if (typeOf(element) !== Node.ELEMENT_NODE) continue;
    const { scrollingElement } = documentOf(element);
    const scroller = scrollerOf.get(element) ?? scrollerOf.get(scrollingElement);
    const children = elementsIn(element);
    children.forEach((child, index) => {
      places.set(child, { parent: element, index });
      const isFrameBody = documentOf(child) !== documentOf(element);
      if (!isFrameBody && !scrollerOf.has(child)) scrollerOf.set(child, scroller);
    });
    if (!scroller || children.length < MIN_ROWS || noted.has(element)) continue;
    const list = new List(element, scroller);
    if (list.firstRows.length < MIN_ROWS) continue;
    noted.set(element, list);
    const isOpening = !known.has(scroller) || list.isBlankBeyond(list.firstRows[0], "top");
    if (isOpening && roomAbove(scroller) >= 1) openedLower.add(scroller);
  }
}

function spotVirtualLists() {
  for (const list of noted.values()) if (!list.isVirtual) list.compareWithFirstSight();
}

// A list that draws nearly all its rows may only show what it is when the page is scrolled back.
async function spotTrimmedLists() {
  const others = [...noted.values()].filter((list) => !list.isVirtual);
  const earlier = others.map((list) => list.currentRows());
  await scrollBack();
  others.forEach((list, index) => (list.isVirtual = list.isTrimmedFrom(earlier[index])));
}

// All the lists that have shown themselves to be virtual, but for those within another.
function virtualLists() {
  const found = [...noted.values()].filter((list) => list.isVirtual && list.element);
  const isWithin = (list, other) =>
    list.element === other.element
      ? found.indexOf(other) < found.indexOf(list)
      : contains(other.element, list.element);
  return found.filter((list) => !found.some((other) => isWithin(list, other)));
}
