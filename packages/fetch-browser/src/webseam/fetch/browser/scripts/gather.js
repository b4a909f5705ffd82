// Reads each virtual list whole: it is rewound, and its rows are written down as they show.

const STEPS_BACK = 6;
const FRAMES_TO_MEASURE = 3;

let transcripts = [];

class Transcript {
  rows = []; // All that were seen, each with its `html` and the scroll position it was `seenAt`.
  footer = []; // The HTML of the rows that end the list wherever it is, or lie beyond a hole.
  textsInView = new Map(); // By node, as they were last time.
  textBeyondHole; // Of the first row that lay beyond one, last time.
  length = 0;
  hasGap = false;
  isStuck = false; // Whether, when last seen, it kept room for rows that it did not draw.
  stepsBack = 0; // That may still be taken to find the last row again.

  constructor(list) {
    this.list = list;
    this.scroller = list.scroller;
  }

  // Writes down the rows that show, scrolls to the last, and tells whether any was new.
  gather(maxChars) {
    const rows = this.list.currentRows();
    this.isStuck = this.rows.length > 0 && this.list.isBlankBeyond(rows.at(-1), "bottom");
    // Another list may have had its turn with the same scroller.
    if (!this.rows.length && this.list.isPastItsStart(rows)) moveToTop(this.scroller);
    else if (this.hasOvershot(rows)) this.stepBack();
    else if (rows.length && this.length <= maxChars) return this.writeDown(rows, maxChars);
    return false;
  }

  // A list that has guessed the heights of its rows may be further on than we meant to scroll.
  hasOvershot(rows) {
    return this.stepsBack > 0 && rows.length > 0 && !this.lastAmong(rows);
  }

  stepBack() {
    const { top, seenAt } = this.rows.at(-1);
    this.stepsBack--;
    moveTo(this.scroller, seenAt + ((top - seenAt) * this.stepsBack) / STEPS_BACK);
  }

  writeDown(rows, maxChars) {
    const context = contextOf(this.list.element);
    const htmlOf = ({ node }) => {
      const writer = new Writer(maxChars);
      writer.element(node, context);
      return writer.pieces.join("");
    };
    const coming = this.afterLast(rows);
    const beyondHole = this.countBeyondHole(coming, rows);
    this.isStuck ||= beyondHole > 0;
    const ending = commonEnd(textsOf(coming), this.list.footerTexts);
    const footerLength = Math.max(ending.length, beyondHole);
    this.footer = coming.splice(coming.length - footerLength).map(htmlOf);
    const added = coming.filter((row) => !this.hasFollowedUs(row));
    for (const row of added) {
      this.rows.push({ ...row, html: htmlOf(row), seenAt: scrollTopOf(this.scroller) });
      this.length += this.rows.at(-1).html.length;
    }
    if (added.length) this.stepsBack = STEPS_BACK;
    this.textsInView = new Map(rows.map((row) => [row.node, row.text]));
    // After a row that is taller than the view, there must be room for the next.
    const last = rows.at(-1 - footerLength);
    const halfView = clientHeightOf(this.scroller) / 2;
    if (last) moveTo(this.scroller, Math.max(last.top, last.bottom - halfView));
    return added.length > 0;
  }

  afterLast(rows) {
    const last = this.rows.at(-1);
    if (!last) return [...rows];
    const same = this.lastAmong(rows);
    if (same) return rows.slice(rows.indexOf(same) + 1);
    const isReplaced = rows.some(({ top }) => Math.abs(top - last.top) <= SAME_PLACE_PIXELS);
    this.hasGap ||= !isReplaced && !isPinned(this.list.element, this.scroller);
    return rows.filter(({ top }) => top > last.top + SAME_PLACE_PIXELS);
  }

  // A list may keep some rows, such as its first, however far it is scrolled from them.
  countBeyondHole(coming, rows) {
    const last = this.rows.length ? this.lastAmong(rows) : null;
    const least = Math.min(...rows.map((row) => row.bottom - row.top)) - SAME_PLACE_PIXELS;
    const index = coming.findIndex((row, at) => {
      const above = at ? coming[at - 1] : last;
      if (!above) return false;
      const isStillApart = row.text === this.textBeyondHole && row.top - above.bottom > least;
      return isStillApart || this.list.hasHoleBetween(above, row);
    });
    this.textBeyondHole = coming[index]?.text;
    return index < 0 ? 0 : coming.length - index;
  }

  // Rows move when they are measured, and may share a text or change it. So all help to find one.
  lastAmong(rows) {
    const last = this.rows.at(-1);
    const distance = ({ top, left }) => Math.hypot(top - last.top, left - last.left);
    const isUnmoved = (row) => row.node === last.node && distance(row) <= SAME_PLACE_PIXELS;
    const alike = rows.filter((row) => row.text === last.text || isUnmoved(row));
    return alike.sort((one, other) => distance(one) - distance(other))[0];
  }

  // Only their places tell equal rows apart, so the list must have measured them before we go on.
  needsMeasuring() {
    const texts = [...this.textsInView.values()];
    const heights = this.rows.slice(-texts.length).map((row) => Math.round(row.bottom - row.top));
    return new Set(texts).size < texts.length && new Set(heights).size > 1;
  }

  // A heading that sticks is further down each time. So is a recycled row whose text is the same.
  hasFollowedUs({ node, text, top }) {
    if (this.textsInView.get(node) !== text) return false;
    const isAtEdge = top <= scrollTopOf(this.scroller) + SAME_PLACE_PIXELS;
    return isAtEdge || isPinned(node, this.list.element);
  }

  html() {
    const pieces = [...this.rows.map((row) => row.html), ...this.footer];
    return (isUpsideDown(this.scroller) ? pieces.reverse() : pieces).join("");
  }
}

// What the `Writer` would know of an element's ancestors by the time it came to its children.
function contextOf(element) {
  const parent = shownParent(element);
  const behind = parent ? contextOf(parent).backdrop : WHITE;
  const backdrop = backdropOf(getComputedStyle(element), behind);
  return { depth: 0, backdrop, isJudged: true, isInFrame: documentOf(element) !== document };
}

// Goes to the top of each virtual list, and tells of each whether it opened lower.
async function rewindLists() {
  spotVirtualLists();
  await spotTrimmedLists();
  transcripts = virtualLists().map((list) => new Transcript(list));
  for (const { scroller } of transcripts) moveToTop(scroller);
  if (transcripts.length) await nextFrame();
  return transcripts.map(({ scroller }) => openedLower.has(scroller));
}

// Goes to the top of a list again, and tells whether earlier rows had come above.
async function climbList(index) {
  const hasMoved = index in transcripts && moveToTop(transcripts[index].scroller);
  await nextFrame();
  return hasMoved;
}

// Takes one step down a list, and tells whether it brought a new row.
async function gatherRows(index, maxChars) {
  prepareToWrite();
  const hasGrown = transcripts[index]?.gather(maxChars) ?? false;
  const frames = transcripts[index]?.needsMeasuring() ? FRAMES_TO_MEASURE : 1;
  for (let frame = 0; frame < frames; frame++) await nextFrame();
  return hasGrown;
}

function haveListsGaps() {
  return transcripts.some(({ rows, hasGap, isStuck }) => !rows.length || hasGap || isStuck);
}

function wereOnlyListsScrolled() {
  const isOfAList = (element) => transcripts.some(({ scroller }) => scroller === element);
  return transcripts.length > 0 && [...lastScrolled].every(isOfAList);
}

// The HTML of all the rows of each list, by its element.
function gatheredRows() {
  const gathered = transcripts.filter(({ rows }) => rows.length);
  return new Map(gathered.map((transcript) => [transcript.list.element, transcript.html()]));
}
