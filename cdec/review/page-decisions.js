// The reader's decisions and random sample, and how the browser keeps them. Nothing here draws.

// All local files may share one storage, so each key starts with this page's fingerprint.
const KEY_PREFIX = `cdec-review:${settings.fingerprint}:`;
let storageWorks = true;
let sampleSize = 0;
let decidedBeforeDraw = new Set(); // the texts' numbers

function load(key) {
  try {
    return JSON.parse(localStorage.getItem(KEY_PREFIX + key));
  } catch {
    storageWorks = false;
    return null;
  }
}

function save(key, value) {
  try {
    if (value === null) localStorage.removeItem(KEY_PREFIX + key);
    else localStorage.setItem(KEY_PREFIX + key, JSON.stringify(value));
  } catch {
    storageWorks = false; // it is full or forbidden
  }
}

// `draft` is what was typed and not saved. No decision removes it or the correction, and a text
// that has either is never "approved", which would publish the words that the reader replaced.
const noDecision = () => ({ decision: "undecided", correction: null, draft: null });
const isDecided = (text) => text.decision !== "undecided";
const isRewritten = (text) => text.correction !== null || text.draft !== null;
const savedText = (text) => text.correction ?? text.written;
const finalText = (text) => (["approved", "corrected"].includes(text.decision) ? savedText(text) : "");

function assign(text, change) {
  Object.assign(text, change);
  if (text.decision === "approved" && isRewritten(text)) text.decision = "undecided";
  text.row.searchable = null;
}

const loadDecision = (text) => assign(text, { ...noDecision(), ...load(text.number) });

// Each text has a key of its own, so two tabs never overwrite each other's work.
function update(text, change) {
  assign(text, change);
  const { decision, correction, draft } = text;
  save(text.number, isDecided(text) || isRewritten(text) ? { decision, correction, draft } : null);
}

// An empty text gives nothing to publish, and a draft must first be saved or discarded.
const canApprove = (text) => text.draft === null && savedText(text).trim() !== "";

// To approve a text that has a correction is to accept the correction.
function decide(text, decision) {
  update(text, { decision: decision === "approved" && text.correction !== null ? "corrected" : decision });
}

// A text box spells every line break as \n.
const isSameText = (typed, text) => typed.trim() === text.replace(/\r\n?/g, "\n").trim();
const setDraft = (text, typed) => update(text, { draft: isSameText(typed, savedText(text)) ? null : typed });
const canSave = (text) => Boolean((text.draft ?? text.correction)?.trim());

function saveDraft(text) {
  const correction = (text.draft ?? text.correction).trim();
  update(text, isSameText(correction, text.written) ? noDecision() : { decision: "corrected", correction, draft: null });
}

function loadSample() {
  sampleSize = load("sample") ?? 0;
  decidedBeforeDraw = new Set(load("decided-before-draw"));
  markSample();
}

// page.py drew the order. A sample is its start, and cdec-review draws it again to be sure.
function markSample() {
  settings.draw.forEach((index, rank) => (checkedTexts[index].sampled = rank < sampleSize));
}

function drawSample(size) {
  sampleSize = size;
  decidedBeforeDraw = new Set(checkedTexts.filter(isDecided).map((text) => text.number));
  markSample();
  save("sample", size || null);
  save("decided-before-draw", size ? [...decidedBeforeDraw] : null);
}

// A size that could change once work on the sample has begun would make the bound too hopeful.
const sampleIsFixed = () =>
  checkedTexts.some((text) => text.sampled && isDecided(text) && !decidedBeforeDraw.has(text.number));

function clearDecisions() {
  for (const text of allTexts) update(text, noDecision());
  drawSample(0);
}
