// Reads a virtual list whole. Such a list holds only the rows in view, and redraws as one scrolls.
//
// Before the page is scrolled, every element with several rows is noted. One whose rows are then
// others, and further down, is virtual: it is rewound, and its rows are written down as they show.

const MIN_ROWS = 3;
const MIN_SHIFT_PIXELS = 100;
const SAME_PLACE_PIXELS = 2;
const SKELETON = /^(loading\W*|\.\.\.|…)$/i;

const elementsIn = getter(Element, "children");
const isConnected = getter(Node, "isConnected");

const places = new Map(); // By element: its parent and index, as a redraw may replace it.
const noted = new Map(); // By element: its `List`.
let virtualLists = [];

class List {
  rows = []; // All that were seen, each with its `html`.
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
    return [...(element ? elementsIn(element) : [])]
      .map((node) => ({ node, text: textOf(node).trim(), box: boxOf(node) }))
      .filter(({ text, box }) => text && box.height && !SKELETON.test(text))
      .map(({ node, text, box }) => ({ node, text, top: box.top - origin, left: box.left }))
      .sort((one, other) => one.top - other.top || one.left - other.left);
  }

  hasMovedOn(rows) {
    const middle = (each) => each[each.length >> 1]?.top;
    return middle(rows) > middle(this.firstRows) + MIN_SHIFT_PIXELS;
  }

  isVirtual() {
    const rows = this.currentRows();
    const texts = new Set(rows.map((row) => row.text));
    const gone = this.firstRows.filter((row) => !texts.has(row.text));
    // A list that draws far beyond the view loses only a few rows, from its top.
    const startsLower = gone.length > 0 && rows[0]?.top > this.firstRows[0].top + MIN_SHIFT_PIXELS;
    const isMostlyGone = gone.length > this.firstRows.length / 2;
    return (startsLower || isMostlyGone) && this.hasMovedOn(rows);
  }

  // Writes down the rows that show, scrolls to the last, and tells whether any was new.
  gather(maxChars) {
    const rows = this.currentRows();
    const isRewound = this.rows.length || !this.hasMovedOn(rows);
    if (!isRewound || !rows.length || this.length > maxChars) return false;
    // A heading that sticks to the top is further down each time.
    const added = this.afterLast(rows).filter((row) => this.textsInView.get(row.node) !== row.text);
    const context = contextOf(this.element);
    for (const row of added) {
      const writer = new Writer(maxChars);
      writer.element(row.node, context);
      this.rows.push({ ...row, html: writer.pieces.join("") });
      this.length += this.rows.at(-1).html.length;
    }
    this.textsInView = new Map(rows.map((row) => [row.node, row.text]));
    scrollElementTo(this.scroller, { top: rows.at(-1).top, behavior: "instant" });
    return added.length > 0;
  }

  // Rows move when their heights are measured, and may share a text. So both help to find the last.
  afterLast(rows) {
    const last = this.rows.at(-1);
    if (!last) return rows;
    const distance = ({ top, left }) => Math.hypot(top - last.top, left - last.left);
    const [same] = rows
      .filter(({ text }) => text === last.text)
      .sort((one, other) => distance(one) - distance(other));
    if (same) return rows.slice(rows.indexOf(same) + 1);
    return rows.filter(({ top }) => top > last.top + SAME_PLACE_PIXELS);
  }
}

function successorOf(element) {
  if (isConnected(element)) return element;
  const place = places.get(element);
  const parent = place && successorOf(place.parent);
  return parent && elementsIn(parent)[place.index];
}

// What the `Writer` would know of an element's ancestors by the time it came to its children.
function contextOf(element) {
  const parent = parentOf(element);
  const behind = parent ? contextOf(parent).backdrop : WHITE;
  const backdrop = backdropOf(getComputedStyle(element), behind);
  return { depth: 0, backdrop, isJudged: true, isInFrame: documentOf(element) !== document };
}

function noteLists(scrollers) {
  const scrollerOf = new Map(scrollers.map((scroller) => [scroller, scroller]));
  for (const element of displayedNodes()) {
    if (typeOf(element) !== Node.ELEMENT_NODE) continue;
    const scroller = scrollerOf.get(element) ?? documentOf(element).scrollingElement;
    const children = [...elementsIn(element)];
    children.forEach((child, index) => {
      places.set(child, { parent: element, index });
      if (!scrollerOf.has(child)) scrollerOf.set(child, scroller);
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
  for (const { scroller } of virtualLists) {
    scrollElementTo(scroller, { top: 0, behavior: "instant" });
  }
  if (virtualLists.length) await nextFrame();
  return virtualLists.length;
}

// Takes one step down a list, and tells whether it brought a new row.
async function gatherRows(index, maxChars) {
  paintedBoxes = null;
  const hasGrown = virtualLists[index]?.gather(maxChars) ?? false;
  await nextFrame();
  return hasGrown;
}

// The HTML of all the rows of each list, by its element.
function gatheredRows() {
  const gathered = virtualLists.filter((list) => list.rows.length);
  return new Map(gathered.map((list) => [list.element, list.rows.map((row) => row.html)]));
}
