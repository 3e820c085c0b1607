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
  // A long record scrolls inside its own panel; scrollIntoView would move the page too.
  const panel = field.parentElement;
  const frame = panel.getBoundingClientRect();
  const box = (field.querySelector("mark") ?? field).getBoundingClientRect();
  if (box.top < frame.top || box.bottom > frame.bottom) {
    panel.scrollTop += box.top - frame.top - frame.height / 2;
  }
}

function showTip(element, { word, text, row }) {
  const figures = [
    [measureOf(text), word.value],
    ["Attention score", word.attention],
    ["Base-LM probability", word.base],
    ["Probability", word.probability],
  ].filter(([, share]) => share != null).map(([name, share]) => [name, decimal(share, 3)]);
  const facts = [["Field", word.field == null ? "none" : row.fields[word.field][0]], ...figures];
  if (word.evidence) facts.push(["Evidence", word.evidence]);
  const state = element.classList.contains(markOf(text)) ? ` \u00b7 ${markOf(text)}` : "";
  const list = facts.flatMap(([name, fact]) => [make("dt", "", name), make("dd", "", fact)]);
  tip.replaceChildren(make("b", "", word.text), state, make("dl", "", ...list));
  tip.hidden = false;
  element.setAttribute("aria-describedby", tip.id);
  undo.push(() => element.removeAttribute("aria-describedby"));

  // Under the whole sentence, so that it hides none of the words being read.
  const box = element.getBoundingClientRect();
  const block = element.closest(".sentence, figure").getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const below = block.bottom + 4;
  const top = below + tip.offsetHeight < clientHeight ? below : box.top - tip.offsetHeight - 6;
  const left = Math.max(8, Math.min(box.left, clientWidth - tip.offsetWidth - 8));
  tip.style.translate = `${left + scrollX}px ${top + scrollY}px`;
}

function showEvidence(target) {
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
    showTip(element, bound);
  } else if (field) {
    light(field);
    lightWords((word) => word.field === Number(field.dataset.position));
  }
}

// Tab visits every word, so the arrows offer a shorter way from one record to the next.
function moveFocus(event) {
  const step = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (!step || !event.target.matches(".word")) return;
  let card = event.target.closest(".card")[step];
  while (card && !card.querySelector(".word")) card = card[step];
  if (!card) return;
  event.preventDefault();
  card.scrollIntoView({ block: "nearest" });
  card.querySelector(".word").focus();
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
  root.addEventListener("focusin", ({ target }) => showEvidence(target));
  root.addEventListener("focusout", clearEvidence);
  root.addEventListener("keydown", moveFocus);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && clearEvidence());
}
