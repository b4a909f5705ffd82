// Reads a virtual list whole. Such a list holds only the rows in view, and redraws as one scrolls.
//
// Before the page is scrolled, every element with several rows is noted. One whose rows are then
// others, and further down, is virtual: it is rewound, and its rows are written down as they show.

const MIN_ROWS = 3;
const MIN_SHIFT_PIXELS = 100;
const SAME_PLACE_PIXELS = 2;
const SKELETON = /^(loading\W*|\.\.\.|…)$/i;

const isConnected = getter(Node, "isConnected");

const places = new Map(); // By element: its parent and index, as a redraw may replace it.
const noted = new Map(); // By element: its `List`.
let virtualLists = [];

class List {
  rows = []; // All that were seen, each with its `html`.
  footerTexts = []; // Of the rows that end the list wherever it is scrolled to, such as a total.
  footer = []; // The HTML of those.
  textsInView = new Map(); // By node, as they were last time.
  length = 0;

  constructor(element, scroller) {
    this.original = element;
    this.scroller = scroller;
    this.firstRows = this.currentRows();
  }

  get element() {
    return successorOf(this.original);
  }

  // The rows that have their text, from the top. Spacers and skeletons have none.
  currentRows() {
    const { scroller, element } = this;
    const isWindow = scroller === documentOf(scroller).scrollingElement;
    const origin = (isWindow ? 0 : boxOf(scroller).top) - scrollTopOf(scroller);
    return (element ? elementsIn(element) : [])
      .map((node) => ({ node, text: textOfRow(node), box: boxOf(node) }))
      .filter(({ text, box }) => text && box.height && !SKELETON.test(text))
      .map(({ node, text, box }) => {
        return { node, text, top: box.top - origin, bottom: box.bottom - origin, left: box.left };
      })
      .sort((one, other) => one.top - other.top || one.left - other.left);
  }

  // Rows that are lower only because something above them grew still begin as they did.
  hasMovedOn(rows) {
    const opening = (each) => textsOf(each.slice(0, MIN_ROWS));
    if (commonEnd(opening(rows), opening(this.firstRows)).length === MIN_ROWS) return false;
    const middle = (each) => each[each.length >> 1]?.top;
    return middle(rows) > middle(this.firstRows) + MIN_SHIFT_PIXELS;
  }

  isVirtual() {
    const rows = this.currentRows();
    const texts = new Set(textsOf(rows));
    const gone = this.firstRows.filter((row) => !texts.has(row.text));
    // A list that draws far beyond the view loses only a few rows, from its top.
    const startsLower = gone.length > 0 && rows[0]?.top > this.firstRows[0].top + MIN_SHIFT_PIXELS;
    const isMostlyGone = gone.length > this.firstRows.length / 2;
    return (startsLower || isMostlyGone) && this.hasMovedOn(rows);
  }

  noteFooter() {
    this.footerTexts = commonEnd(textsOf(this.currentRows()), textsOf(this.firstRows));
  }

  // Writes down the rows that show, scrolls to the last, and tells whether any was new.
  gather(maxChars) {
    const rows = this.currentRows();
    // Another list may have had its turn with the same scroller.
    if (!this.rows.length && this.hasMovedOn(rows)) this.scrollTo(0);
    else if (rows.length && this.length <= maxChars) return this.writeDown(rows, maxChars);
    return false;
  }

  writeDown(rows, maxChars) {
    const context = contextOf(this.element);
    const htmlOf = ({ node }) => {
      const writer = new Writer(maxChars);
      writer.element(node, context);
      return writer.pieces.join("");
    };
    const coming = this.afterLast(rows);
    const footerLength = commonEnd(textsOf(coming), this.footerTexts).length;
    this.footer = coming.splice(coming.length - footerLength).map(htmlOf);
    // A heading that sticks to the top is further down each time.
    const added = coming.filter((row) => this.textsInView.get(row.node) !== row.text);
    for (const row of added) {
      this.rows.push({ ...row, html: htmlOf(row) });
      this.length += this.rows.at(-1).html.length;
    }
    this.textsInView = new Map(rows.map((row) => [row.node, row.text]));
    // After a row that is taller than the view, there must be room for the next.
    const last = rows.at(-1 - footerLength);
    if (last) this.scrollTo(Math.max(last.top, last.bottom - clientHeightOf(this.scroller) / 2));
    return added.length > 0;
  }

  scrollTo(top) {
    scrollElementTo(this.scroller, { top, behavior: "instant" });
  }

  // Rows move when their heights are measured, and may share a text. So both help to find the last.
  afterLast(rows) {
    const last = this.rows.at(-1);
    if (!last) return [...rows];
    const distance = ({ top, left }) => Math.hypot(top - last.top, left - last.left);
    const [same] = rows
      .filter(({ text }) => text === last.text)
      .sort((one, other) => distance(one) - distance(other));
    if (same) return rows.slice(rows.indexOf(same) + 1);
    return rows.filter(({ top }) => top > last.top + SAME_PLACE_PIXELS);
  }
}

function elementsIn(element) {
  return [...shownChildren(element)].filter((node) => typeOf(node) === Node.ELEMENT_NODE);
}

// A row may have all its words in shadow roots, or be a picture.
function textOfRow(node) {
  if (typeOf(node) === Node.TEXT_NODE) return node.data.trim();
  if (typeOf(node) !== Node.ELEMENT_NODE || UNSHOWN.has(tagOf(node))) return "";
  const own = textOf(node).trim() || attributeOf(node, "alt");
  return own || [...shownChildren(node)].map(textOfRow).join("");
}

function textsOf(rows) {
  return rows.map((row) => row.text);
}

function commonEnd(one, other) {
  const shift = other.length - one.length;
  return one.slice(one.findLastIndex((item, index) => item !== other[index + shift]) + 1);
}

function successorOf(element) {
  if (isConnected(element)) return element;
  const place = places.get(element);
  const parent = place && successorOf(place.parent);
  return parent && elementsIn(parent)[place.index];
}

// What the `Writer` would know of an element's ancestors by the time it came to its children.
function contextOf(element) {
  const parent = shownParent(element);
  const behind = parent ? contextOf(parent).backdrop : WHITE;
  const backdrop = backdropOf(getComputedStyle(element), behind);
  return { depth: 0, backdrop, isJudged: true, isInFrame: documentOf(element) !== document };
}

function noteLists(scrollers) {
  const scrollerOf = new Map(scrollers.map((scroller) => [scroller, scroller]));
  for (const element of displayedNodes()) {
    if (typeOf(element) !== Node.ELEMENT_NODE) continue;
    const scroller = scrollerOf.get(element) ?? documentOf(element).scrollingElement;
    const children = elementsIn(element);
    children.forEach((child, index) => {
      places.set(child, { parent: element, index });
      const isFrameBody = documentOf(child) !== documentOf(element);
      if (!isFrameBody && !scrollerOf.has(child)) scrollerOf.set(child, scroller);
    });
    if (!scroller || children.length < MIN_ROWS || noted.has(element)) continue;
    const list = new List(element, scroller);
    if (list.firstRows.length >= MIN_ROWS) noted.set(element, list);
  }
}

// Goes back to the top of each virtual list, and tells how many there are.
async function rewindLists() {
  const found = [...noted.values()].filter((list) => list.isVirtual());
  const isWithin = (list, other) =>
    list.element === other.element
      ? found.indexOf(other) < found.indexOf(list)
      : contains(other.element, list.element);
  virtualLists = found.filter((list) => !found.some((other) => isWithin(list, other)));
  for (const list of virtualLists) list.noteFooter();
  for (const list of virtualLists) list.scrollTo(0);
  if (virtualLists.length) await nextFrame();
  return virtualLists.length;
}

// Takes one step down a list, and tells whether it brought a new row.
async function gatherRows(index, maxChars) {
  prepareToWrite();
  const hasGrown = virtualLists[index]?.gather(maxChars) ?? false;
  await nextFrame();
  return hasGrown;
}

// The HTML of all the rows of each list, by its element.
function gatheredRows() {
  const gathered = virtualLists.filter((list) => list.rows.length);
  const htmlOf = (list) => [...list.rows.map((row) => row.html), ...list.footer];
  return new Map(gathered.map((list) => [list.element, htmlOf(list)]));
}
