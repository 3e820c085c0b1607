// The rows that page.py wrote, and the questions asked of them. Nothing here draws.

const UNIT = 10000; // every share is a whole number of these
const settings = JSON.parse(document.getElementById("settings").textContent);

const readWord = ([text, flags, value, field, index, evidence, attention, base, probability]) => ({
  text, value, field, index, evidence, attention, base, probability,
  space: Boolean(flags & 1),
  marked: Boolean(flags & 2),
  inferred: Boolean(flags & 4),
  unverified: Boolean(flags & 8),
});

const weakest = (words) => words.reduce((low, word) => Math.min(low, word.value), words.length ? UNIT : 0);

// A model that keeps sentences whole has a text for each threshold, up to a limit that cdec worked out.
function readChoice([limit, cells]) {
  return { limit, words: cells.map(readWord).map((word) => ({ ...word, chosen: true })) };
}

function readText([written, status, faithfulness, evidence, cells, notes, choices]) {
  const words = cells.map(readWord);
  const audit = faithfulness !== null;
  // A generated text is as good as its weakest word, and an empty one is the worst.
  const score = audit ? faithfulness : weakest(words);
  return { written, status, words, evidence, notes, audit, score, choices: choices.map(readChoice) };
}

function readRow(line) {
  const [id, fields, references, texts, record] = JSON.parse(line);
  const row = { id, fields, references, record, searchable: null };
  row.texts = texts.map((text, system) => Object.assign(readText(text), { row, system, checkedIndex: null }));
  return row;
}

const linesOf = (id) => document.getElementById(id).textContent.split("\n").filter(Boolean);
const rows = linesOf("rows").map(readRow);
linesOf("cells").forEach((line, i) => (rows[i].cells = JSON.parse(line)));
const allTexts = rows.flatMap((row) => row.texts);
const checkedTexts = allTexts.filter((text) => text.status === "checked");
allTexts.forEach((text, number) => (text.number = number));
checkedTexts.forEach((text, index) => (text.checkedIndex = index));

// Gives each text the words that cdec-generate prints at this threshold; says if any text changed.
function chooseTexts(threshold) {
  let changed = false;
  for (const row of rows) {
    for (const text of row.texts.filter(({ choices }) => choices.length)) {
      const { words } = text.choices.find(({ limit }) => threshold / UNIT <= limit);
      if (words === text.words) continue;
      Object.assign(text, { words, score: weakest(words) });
      row.searchable = null;
      changed = true;
    }
  }
  return changed;
}

function isMarked(word, threshold) {
  return word.chosen || threshold === settings.threshold ? word.marked : word.value < threshold;
}

// Nobody types the accents, curly quotes and dashes of what they look for.
function folded(text) {
  return text
    .replace(/[\u2018\u2019\u201a\u02bc\u00b4`]/g, "'")
    .replace(/[\u201c-\u201e]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replaceAll("_", " ");
}

function searchable(row) {
  if (row.searchable === null) {
    const texts = row.texts.flatMap(({ words, written, correction, draft }) =>
      [words.map((word) => (word.space ? " " : "") + word.text).join(""), written, correction, draft]);
    row.searchable = folded([row.id, ...row.fields.flat(), ...texts, ...row.references].join("\n"));
  }
  return row.searchable;
}

function selectTexts({ query, status, decision, onlyMarked, threshold }) {
  const terms = folded(query).split(/\s+/).filter(Boolean);
  return allTexts.filter((text) =>
    terms.every((term) => searchable(text.row).includes(term))
    && (!status || (status === "sample" ? text.sampled : text.status === status))
    && (!decision || text.decision === decision)
    && (!onlyMarked || text.words.some((word) => isMarked(word, threshold))));
}

// `order` is "input", "worst" (by any system), or the number of the system to sort by.
function inOrder(chosen, order) {
  if (order === "input") return chosen;
  const score = (row) =>
    order === "worst" ? Math.min(...row.texts.map((text) => text.score)) : row.texts[order].score;
  return chosen.map((row) => [score(row), row]).sort((a, b) => a[0] - b[0]).map((pair) => pair[1]);
}

function totals(system, threshold) {
  const sum = { words: 0, marked: 0, clean: 0, value: 0, score: 0, checked: 0, needs_review: 0 };
  for (const { texts } of rows) {
    const before = sum.marked;
    for (const word of texts[system].words) {
      sum.value += word.value;
      sum.marked += isMarked(word, threshold);
    }
    sum.words += texts[system].words.length;
    sum.score += texts[system].score;
    sum.clean += sum.marked === before;
    if (texts[system].status) sum[texts[system].status]++;
  }
  return sum;
}

function histogram(bins) {
  const counts = new Array(bins).fill(0);
  for (const { texts } of rows) {
    for (const { words } of texts) {
      for (const { value } of words) counts[Math.min(bins - 1, Math.floor((value * bins) / UNIT))]++;
    }
  }
  return counts;
}
