// The pages of records, and the reader's place among them. Only one page is ever in the document,
// which keeps a large file quick.

const PAGE_SIZE = 25;
const records = byId("records");
const view = { query: "", status: "", decision: "", order: "input", onlyMarked: false, threshold: settings.threshold };
const placeOnPage = new Map(); // where the reader left each page of this view
let chosen = [];
let listed = new Set(); // the texts that passed the filters, which a decision does not take out
let page = 0;
let place = null; // { text, offset }: the text being read, and how far down the window it starts
let placeIsFilteredOut = false; // then it is kept for when the filter is lifted
let editor = null; // { text, caret }. One is open at most, and only on the page that is shown.
let printing = false;

const sections = () => [...records.querySelectorAll(".text")];
const sectionOf = (text) => sections().find((section) => textOf.get(section) === text);
const pageOf = (text) => Math.floor(chosen.indexOf(text?.row) / PAGE_SIZE); // -1 if it is on none
const isSticky = (element) => getComputedStyle(element).position === "sticky";

// The part of the window that no bar covers. In a narrow window, a record is a bar above its texts.
function clearBand(element) {
  const bars = [byId("toolbar"), element?.closest(".side")?.previousElementSibling];
  const edges = bars.filter((bar) => bar && isSticky(bar)).map((bar) => bar.getBoundingClientRect().bottom);
  return { top: Math.max(0, ...edges), bottom: byId("dock").getBoundingClientRect().top };
}

function isOnScreen(section) {
  const box = section.getBoundingClientRect();
  const band = clearBand(section);
  return Math.min(box.bottom, band.bottom) - Math.max(box.top, band.top) > 40;
}

// Scrolls as little as will show the element, or its start if it is too tall.
function reveal(element) {
  scrollBy(0, Math.max(0, element.getBoundingClientRect().bottom + 8 - clearBand(element).bottom));
  const hidden = clearBand(element).top - element.getBoundingClientRect().top;
  if (hidden > 1) scrollBy(0, -hidden - 8);
}

const sectionInView = () => [sectionOf(place?.text), ...sections()].find((each) => each && isOnScreen(each));

function notePlace(section = sectionInView() ?? sections()[0]) {
  if (printing) return;
  if (section && !placeIsFilteredOut) {
    place = { text: textOf.get(section), offset: section.getBoundingClientRect().top };
  }
  const { threshold, ...filters } = view;
  save("place", { filters, number: place?.text.number, offset: place?.offset, editing: editor?.text.number, caret: editor?.caret });
}

function returnTo({ text, offset }) {
  const section = sectionOf(text);
  scrollBy(0, section.getBoundingClientRect().top - offset);
  return section;
}

function scrollToFirstRecord() {
  const start = records.getBoundingClientRect().top - (isSticky(byId("toolbar")) ? byId("toolbar").offsetHeight : 0);
  scrollBy(0, Math.min(0, start));
}

function drawPage() {
  clearEvidence();
  const start = printing ? 0 : page * PAGE_SIZE;
  const shown = printing ? chosen : chosen.slice(start, start + PAGE_SIZE);
  if (!shown.includes(editor?.text.row)) editor = null;
  records.replaceChildren();
  for (const row of shown) records.append(drawCard(row));
  markWords(records, view.threshold);
  if (!shown.length) records.append(make("p", "empty", rows.length ? "No record matches." : "No records."));
  const range = shown.length ? `${count(start + 1)}\u2013${count(start + shown.length)}` : "0";
  byId("count").textContent = `${range} of ${count(chosen.length)}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = start + PAGE_SIZE >= chosen.length;
}

// Draws the same records again, and leaves the text being read where it is.
function redraw() {
  const section = sectionInView();
  const held = section && { text: textOf.get(section), offset: section.getBoundingClientRect().top };
  const hadFocus = section?.contains(document.activeElement);
  const wasTyping = document.activeElement.matches("textarea");
  drawPage();
  if (held) returnTo(held);
  if (wasTyping) records.querySelector("textarea").focus({ preventScroll: true });
  else if (hadFocus) sectionOf(held.text).focus({ preventScroll: true });
}

// `kept` is a text to list whatever the filters say.
function showChosen(kept) {
  listed = new Set(selectTexts(view)).add(kept);
  chosen = inOrder(rows.filter((row) => row.texts.some((text) => listed.has(text))), view.order);
  placeOnPage.clear();
  const found = pageOf(place?.text);
  placeIsFilteredOut = place !== null && found < 0;
  page = Math.max(0, found);
  drawPage();
  // A toolbar that scrolls with the page must stay under the hand that is using it.
  const mayScroll = isSticky(byId("toolbar")) || !byId("toolbar").contains(document.activeElement);
  if (found >= 0 && mayScroll) returnTo(place);
  else scrollToFirstRecord();
  notePlace();
}

function choose(change) {
  notePlace();
  if ("order" in change) place = null; // whoever asks for the worst first wants to see them
  Object.assign(view, change);
  showChosen();
}

function turnTo(number) {
  if (number < 0 || number * PAGE_SIZE >= chosen.length) return;
  placeIsFilteredOut = false;
  notePlace();
  placeOnPage.set(page, place);
  page = number;
  drawPage();
  if (placeOnPage.has(page)) {
    returnTo(placeOnPage.get(page)).focus({ preventScroll: true });
  } else {
    scrollToFirstRecord();
    goTo(textOf.get(sections()[0]));
  }
}

function goTo(text, selector) {
  if (pageOf(text) !== page) {
    page = pageOf(text);
    drawPage();
  }
  const section = sectionOf(text);
  reveal(section.closest(".card"));
  reveal(section);
  ((selector && section.querySelector(selector)) || section).focus({ preventScroll: true });
}

// Goes to the next or the previous text of the list, on whichever page it is.
function step(from, direction, selector) {
  const texts = chosen.flatMap((row) => row.texts).filter((text) => text === from || listed.has(text));
  goTo(texts[texts.indexOf(from) + direction] ?? from, selector);
}

function setPrinting(isPrinting) {
  if (printing === isPrinting) return;
  printing = isPrinting;
  drawPage();
  if (!printing && pageOf(place?.text) === page) returnTo(place).focus({ preventScroll: true });
}

function watchPlace() {
  const saved = load("place");
  Object.assign(view, saved?.filters);
  if (!(view.order in settings.systems) && view.order !== "worst") view.order = "input";
  if (allTexts[saved?.number]) place = { text: allTexts[saved.number], offset: saved.offset };
  if (allTexts[saved?.editing]) editor = { text: allTexts[saved.editing], caret: saved.caret };
  if (editor && editor.text !== place?.text) place = { text: editor.text, offset: 0 };
  history.scrollRestoration = "manual";
  const hadPlace = place !== null;
  showChosen(editor?.text);
  if (editor) goTo(editor.text, "textarea");
  else if (hadPlace) sectionInView()?.focus({ preventScroll: true });

  addEventListener("scroll", () => notePlace(), { passive: true });
  records.addEventListener("focusin", ({ target }) => {
    // The browser does not know that the bars hide what is under them.
    if (target.matches(":is(button, summary):focus-visible")) reveal(target);
    if (!target.closest(".text")) return;
    placeIsFilteredOut = false;
    notePlace(target.closest(".text"));
  });
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
}
