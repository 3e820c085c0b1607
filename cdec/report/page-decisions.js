// The reader's decisions and random sample, and how the browser keeps them. Nothing here draws.

// All local files may share one storage, so each key starts with this page's fingerprint.
const KEY_PREFIX = `cdec-review:${settings.fingerprint}:`;
let storageWorks = true;
let sampleSize = 0;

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

// `draft` is a correction that is still being typed.
const noDecision = () => ({ decision: "undecided", correction: null, draft: null });
const isDecided = (text) => text.decision !== "undecided";

function loadDecisions() {
  for (const text of allTexts) Object.assign(text, noDecision(), load(text.number));
  markSample(load("sample") ?? 0);
}

// Each text has a key of its own, so two tabs never overwrite each other's work.
function update(text, change) {
  const { decision, correction, draft } = Object.assign(text, change);
  const isBlank = !isDecided(text) && correction === null && draft === null;
  save(text.number, isBlank ? null : { decision, correction, draft });
}

function saveDraft(text) {
  const correction = text.draft.trim();
  const isUnchanged = correction === text.written.replace(/\r\n?/g, "\n").trim();
  const decided = isUnchanged ? { decision: "approved" } : { decision: "corrected", correction };
  update(text, { ...noDecision(), ...decided });
}

const finalText = (text) => ({ approved: text.written, corrected: text.correction })[text.decision] ?? "";

// page.py drew the order. A sample is its start, and cdec-review draws it again to be sure.
function markSample(size) {
  sampleSize = size;
  settings.draw.forEach((index, rank) => (checkedTexts[index].sampled = rank < size));
}

function drawSample(size) {
  markSample(size);
  save("sample", size || null);
}

function clearDecisions() {
  for (const text of allTexts) update(text, noDecision());
  drawSample(0);
}
