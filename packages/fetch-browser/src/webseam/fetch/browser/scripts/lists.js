// Spots virtual lists. Such a list holds only the rows in view, and redraws as one scrolls.
//
// Before the page is scrolled, every element with several rows is noted. One whose rows are then
// others, and elsewhere, is virtual.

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

  compareWithFirstSight() {
    const rows = this.currentRows();
    this.isVirtual = this.hasLostRows(rows) && this.shiftOf(rows) !== 0;
    if (!this.isVirtual) return;
    const texts = textsOf(rows);
    const isUnique = (text) => texts.indexOf(text) === texts.lastIndexOf(text);
    this.footerTexts = commonEnd(texts, textsOf(this.firstRows)).filter(isUnique);
  }

  hasLostRows(rows) {
    const texts = new Set(textsOf(rows));
    const gone = this.firstRows.filter((row) => !texts.has(row.text));
    if (gone.length > this.firstRows.length / 2) return true;
    // A list that draws far beyond the view loses only a few rows, from one end.
    const startsLower = rows[0]?.top > this.firstRows[0].top + MIN_SHIFT_PIXELS;
    const endsHigher = rows.at(-1)?.top < this.firstRows.at(-1).top - MIN_SHIFT_PIXELS;
    // Where lines repeat, those that went may read like those that came.
    const repeats = new Set(textsOf(this.firstRows)).size <= this.firstRows.length / 2;
    return repeats || (gone.length > 0 && (startsLower || endsHigher));
  }

  // How much further down than at first the list draws its rows, or 0 if it has not moved on.
  shiftOf(rows) {
    const opening = (each) => textsOf(each.slice(0, MIN_ROWS));
    const middle = (each) => each[each.length >> 1];
    const [now, first] = [middle(rows), middle(this.firstRows)];
    const shift = now ? now.top - first.top : 0;
    if (Math.abs(shift) <= MIN_SHIFT_PIXELS) return 0;
    if (commonEnd(opening(rows), opening(this.firstRows)).length < MIN_ROWS) return shift;
    // Rows that begin as they did may be the same ones, kept in view or pushed by what grew above.
    const growth = scrollHeightOf(this.scroller) - this.firstHeight;
    const isPushed = shift * growth > 0 && Math.abs(shift) <= Math.abs(growth) + MIN_SHIFT_PIXELS;
    return isPushed || isPinned(now.node, this.scroller) ? 0 : shift;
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

// All the lists that have shown themselves to be virtual, but for those within another.
function spotVirtualLists() {
  for (const list of noted.values()) if (!list.isVirtual) list.compareWithFirstSight();
  const found = [...noted.values()].filter((list) => list.isVirtual && list.element);
  const isWithin = (list, other) =>
    list.element === other.element
      ? found.indexOf(other) < found.indexOf(list)
      : contains(other.element, list.element);
  return found.filter((list) => !found.some((other) => isWithin(list, other)));
}
