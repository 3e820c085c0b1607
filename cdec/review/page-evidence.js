// What lights up when a word or a field is pointed at or has the focus.

const tip = document.getElementById("tip");
let undo = [];

function light(element) {
  element.classList.add("lit");
  undo.push(() => element.classList.remove("lit"));
}

function clearEvidence() {
  for (const step of undo) step();
  undo = [];
  tip.hidden = true;
}

function lightSource(card, { word, row }) {
  const field = card.querySelector(`.field[data-position="${word.field}"]`);
  const value = row.fields[word.field][1];
  const words = value.split(" ");
  light(field);
  if (word.index in words) {
    const before = words.slice(0, word.index).map((each) => `${each} `).join("");
    const after = words.slice(word.index + 1).map((each) => ` ${each}`).join("");
    field.lastChild.replaceChildren(before, make("mark", "", words[word.index]), after);
    undo.push(() => field.lastChild.replaceChildren(value));
  }
  // A long record scrolls inside its own panel, of which only a part may be in the window.
  const panel = field.parentElement;
  const frame = panel.getBoundingClientRect();
  const band = clearBand();
  const [top, bottom] = [Math.max(frame.top, band.top), Math.min(frame.bottom, band.bottom)];
  const fits = field.offsetHeight < bottom - top;
  const box = ((!fits && field.querySelector("mark")) || field).getBoundingClientRect();
  if (box.top < top || box.bottom > bottom) panel.scrollTop += (box.top + box.bottom - top - bottom) / 2;
}

// The words of the value round the source, so that the tooltip is enough when the record is out of sight.
function excerpt({ word, row }) {
  const words = row.fields[word.field][1].split(" ");
  const [start, end] = [Math.max(0, word.index - 4), word.index + 5];
  return [start > 0 && "\u2026", ...words.slice(start, end), end < words.length && "\u2026"].filter(Boolean).join(" ");
}

function overlap(a, b) {
  const width = Math.min(a.right, b.right) - Math.max(a.left, b.left);
  return Math.max(0, width) * Math.max(0, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));
}

// Puts the tooltip as near the word as it can be without hiding what the reader needs.
function placeTip(element) {
  const card = element.closest(".card");
  const band = clearBand();
  const weighed = (elements, weight) => [...elements].map((each) => [each.getBoundingClientRect(), weight]);
  const obstacles = [
    ...weighed([element, ...card.querySelectorAll(".notes, mark, .field.lit dt")], 1e6),
    ...weighed(card.querySelectorAll(".sentence, .quoted, textarea, figure, .field.lit"), 1),
    ...weighed(records.querySelectorAll(".actions button, .badge"), 0.2),
    ...weighed(records.querySelectorAll(".notes"), 1),
  ];
  const word = element.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tip;
  const rightmost = document.documentElement.clientWidth - width - 8;
  let best = { cost: Infinity, left: 8, top: band.top };
  for (const left of [Math.max(8, Math.min(word.left, rightmost)), rightmost, 8]) {
    for (let top = band.top + 2; top + height < band.bottom; top += 4) {
      const box = { left, top: top - 2, right: left + width, bottom: top + height + 2 };
      const distance = Math.hypot(left - word.left, Math.max(top - word.bottom, word.top - box.bottom));
      const cost = obstacles.reduce((sum, [other, weight]) => sum + weight * overlap(box, other), distance);
      if (cost < best.cost) best = { cost, left, top };
    }
  }
  tip.style.translate = `${best.left + scrollX}px ${best.top + scrollY}px`;
}

function showTip(element, { word, text, row }) {
  const figures = [
    [measureOf(text), word.value],
    ["Attention score", word.attention],
    ["Base-LM probability", word.base],
    ["Probability", word.probability],
  ].filter(([, share]) => share != null).map(([name, share]) => [name, decimal(share, 3)]);
  const facts = [["Field", word.field == null ? "none" : fieldNames(row)[word.field]], ...figures];
  if (word.field != null) facts.splice(1, 0, ["Value", excerpt({ word, row })]);
  if (word.evidence) facts.push(["Evidence", word.evidence]);
  const state = element.classList.contains(markOf(text, word)) ? ` \u00b7 ${markOf(text, word)}` : "";
  const list = facts.flatMap(([name, fact]) => [make("dt", "", name), make("dd", "", fact)]);
  tip.replaceChildren(make("b", "", word.text), state, make("dl", "", ...list));
  tip.hidden = false;
  element.setAttribute("aria-describedby", tip.id);
  undo.push(() => element.removeAttribute("aria-describedby"));
  placeTip(element);
}

// With `mayScroll`, the page moves if it must to show the word and its field together.
function showEvidence(target, mayScroll = false) {
  clearEvidence();
  const card = target.closest(".card");
  if (!card) return;
  const element = target.closest(".word, td, th");
  const bound = wordOf.get(element);
  const field = target.closest(".field");
  const lightWords = (test) => {
    for (const each of card.querySelectorAll(".word, figure .words th")) {
      if (wordOf.has(each) && test(wordOf.get(each).word)) light(each);
    }
  };
  if (bound) {
    lightWords((word) => word === bound.word);
    if (bound.word.field != null) lightSource(card, bound);
    if (mayScroll) [...card.querySelectorAll("mark"), element].forEach(reveal);
    showTip(element, bound);
  } else if (field) {
    light(field);
    lightWords((word) => word.field === Number(field.dataset.position));
  }
}

function watchEvidence(root) {
  // Not "pointerover": that also fires when Tab scrolls the page under a resting pointer.
  let pointed = null;
  root.addEventListener("pointermove", ({ target }) => {
    if (target !== pointed) showEvidence((pointed = target));
  });
  root.addEventListener("pointerleave", ({ pointerType }) => {
    pointed = null;
    if (pointerType !== "touch") clearEvidence();
  });
  root.addEventListener("focusin", ({ target }) => showEvidence(target, target.matches(":focus-visible")));
  root.addEventListener("focusout", clearEvidence);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && clearEvidence());
}
