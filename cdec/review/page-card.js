// One record beside its texts. Users' text enters the page only as text nodes, through `make`.

const wordOf = new WeakMap(); // element -> { word, text, row }
const textOf = new WeakMap(); // section -> text
const byId = (id) => document.getElementById(id);
const count = (n) => n.toLocaleString("en");

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function button(className, label, act) {
  const element = Object.assign(make("button", className, label), { type: "button" });
  element.addEventListener("click", act);
  return element;
}

function quoted(className, label, text) {
  return make("div", `quoted ${className}`, make("small", "", label), Object.assign(make("p", "", text), { dir: "auto" }));
}

function heading(scope, ...children) {
  return Object.assign(make("th", "", ...children), { scope });
}

// Rounded down, so that a word under the threshold never shows the threshold's own figure.
const decimal = (share, digits = 2) =>
  (Math.floor(share / (UNIT / 10 ** digits)) / 10 ** digits).toFixed(digits);
const measureOf = (text) => (text.audit ? "Support" : "Confidence");
const markOf = (text, word) => (word.unverified ? "unverified" : text.audit ? "unsupported" : "deleted");

function bind(element, word, text, row) {
  element.style.setProperty("--value", word.value / UNIT);
  element.classList.toggle("sourced", word.field != null && !word.inferred);
  element.classList.toggle("inferred", word.inferred);
  wordOf.set(element, { word, text, row });
  return element;
}

// A name that repeats is numbered, so that the tooltip says which of its fields it means.
function fieldNames(row) {
  const total = new Map();
  const ranks = row.fields.map(([name]) => total.set(name, (total.get(name) ?? 0) + 1).get(name));
  return row.fields.map(([name], i) => (total.get(name) > 1 ? `${name} (${ranks[i]})` : name));
}

function drawRecord(row) {
  const names = fieldNames(row);
  const used = new Set(row.texts.flatMap((text) => text.words.map((word) => word.field)));
  const fields = row.fields.map(([, value], position) => {
    const cell = Object.assign(make("dd", "", value), { dir: "auto" });
    const field = make("div", used.has(position) ? "field used" : "field", make("dt", "", names[position]), cell);
    field.dataset.position = position;
    return field;
  });
  const id = make("h2", "", "Record ", make("bdi", "", row.id));
  return make("div", "record", make("div", "", id, make("dl", "", ...fields)));
}

function drawSentence(text, row) {
  const sentence = Object.assign(make("p", "sentence"), { dir: "auto" });
  for (const word of text.words) {
    const element = bind(make("span", "word", word.text), word, text, row);
    element.tabIndex = 0;
    sentence.append(...(word.space ? [" ", element] : [element]));
  }
  if (!text.words.length) sentence.append(make("span", "hint", "No text"));
  return sentence;
}

// The paper's Figure 2. A series that the system does not have is left out.
function drawFigure(text, row, system) {
  const series = [
    ["attention", "Attention score"],
    ["base", "Base-LM probability"],
    ["value", measureOf(text)],
  ].filter(([key]) => text.words.some((word) => word[key] != null));
  const body = series.map(([key, name]) => {
    const cells = text.words.map((word) => {
      if (word[key] == null) return make("td", "");
      const cell = make("td", "", make("span", "", decimal(word[key])), make("div", "bar"));
      cell.style.setProperty("--height", word[key] / UNIT);
      return key === "value" ? bind(cell, word, text, row) : cell;
    });
    return make("tr", key, heading("row", name), ...cells);
  });
  const words = text.words.map((word) => bind(heading("col", word.text), word, text, row));
  const foot = make("tr", "words", heading("row", make("bdi", "", system)), ...words);
  const figure = make("figure", "", make("table", "", make("tbody", "", ...body, foot)));
  figure.setAttribute("aria-label", `${system}, word by word`);
  return figure;
}

function drawText(text, row, system, figures) {
  const label = text.audit ? "faithfulness " : "weakest word ";
  const score = make("span", "score", label, make("b", "", decimal(text.score)));
  const slot = figures.appendChild(make("div", ""));
  const showFigure = (isOpen) => {
    text.figureIsOpen = open.ariaExpanded = isOpen;
    slot.replaceChildren(...(isOpen ? [drawFigure(text, row, system)] : []));
    markWords(slot, view.threshold);
  };
  const open = button("open on-screen", "Word by word", () => showFigure(!text.figureIsOpen));
  open.disabled = !text.words.length;
  showFigure(Boolean(text.figureIsOpen));

  const notes = text.notes.map(([about, finding]) => make("li", "", make("bdi", "", about), " ", finding));
  const section = make(
    "section", `text ${text.status ?? ""}`,
    make("header", "", make("h3", "", make("bdi", "", system)), make("span", "badges"), score),
    drawSentence(text, row),
    make("ul", "notes", ...notes),
    quoted("written", "Your decision is on the text as it was written", text.written),
    make("footer", "", make("div", "deciding"), open),
  );
  Object.assign(section, { tabIndex: -1, ariaLabel: `Record ${row.id}, ${system}` });
  textOf.set(section, text);
  drawDecision(section, text);
  return section;
}

function drawCard(row) {
  const figures = make("div", "figures");
  const texts = row.texts.map((text, i) => drawText(text, row, settings.systems[i], figures));
  const side = make("div", "side", make("div", "texts", ...texts));
  if (row.references.length) {
    const label = row.references.length > 1 ? `${row.references.length} references` : "Reference";
    const list = row.references.map((text) => Object.assign(make("p", "", text), { dir: "auto" }));
    side.append(make("details", "references", make("summary", "", label), ...list));
  }
  return make("article", "card", drawRecord(row), side, figures);
}

// Whether the words on show spell the text. Markup, or a moved threshold, can make them differ.
function showsAllOf(text, threshold) {
  const kept = text.words.filter((word) => text.audit || !isMarked(word, threshold));
  const squeezed = (string) => string.normalize().replace(/\s/g, "");
  return squeezed(kept.map((word) => word.text).join("")) === squeezed(text.written);
}

function markWords(root, threshold) {
  for (const section of root.querySelectorAll(".text")) {
    section.querySelector(".written").hidden = showsAllOf(textOf.get(section), threshold);
  }
  for (const element of root.querySelectorAll(".word, figure .value td, figure .words th")) {
    const bound = wordOf.get(element);
    if (!bound) continue;
    const marked = isMarked(bound.word, threshold);
    element.classList.toggle(markOf(bound.text, bound.word), marked);
    if (!element.matches(".word")) continue;
    // Screen readers announce neither a colour nor a line through the word.
    const state = marked ? `, ${markOf(bound.text, bound.word)}` : "";
    element.ariaDescription = `${measureOf(bound.text)} ${decimal(bound.word.value)}${state}`;
  }
}
