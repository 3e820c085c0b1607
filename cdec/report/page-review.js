// Deciding on a text, by mouse or keyboard; the count of decisions; the sample and the export.

const BUTTONS = { approved: "Approve", corrected: "Correct", rejected: "Reject" };
const KEYS = { a: "approved", c: "corrected", r: "rejected", u: "undecided" };
let hasUnexportedWork = false;

function drawEditor(text) {
  const box = Object.assign(make("textarea", ""), { value: text.draft, dir: "auto", ariaLabel: "Corrected text" });
  const keep = button("save", "Save", () => closeEditor(text, true));
  const cancel = button("cancel", "Cancel", () => closeEditor(text, false));
  keep.disabled = !text.draft.trim();
  box.addEventListener("input", () => {
    update(text, { draft: box.value });
    keep.disabled = !box.value.trim();
    hasUnexportedWork = true;
  });
  box.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") closeEditor(text, false);
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (keep.disabled) return;
    closeEditor(text, true);
    step(text, 1);
  });
  const hint = make("span", "hint keys", "Enter saves, Shift+Enter breaks the line, Esc cancels");
  return make("div", "editor on-screen", box, make("div", "actions", keep, cancel, hint));
}

function drawButtons(text) {
  const buttons = Object.entries(BUTTONS).map(([decision, label]) => {
    const isChosen = text.decision === decision;
    // A second click takes a decision back, but opens a correction again.
    const act = () => decide(text, isChosen && decision !== "corrected" ? "undecided" : decision);
    return Object.assign(button(decision, label, act), { ariaPressed: isChosen, disabled: !isAllowed(text, decision) });
  });
  return Object.assign(make("div", "actions on-screen", ...buttons), { role: "group", ariaLabel: "Decision" });
}

function drawDecision(section, text) {
  section.dataset.decision = text.decision;
  const badges = [text.status, text.sampled && "sampled", isDecided(text) && text.decision].filter(Boolean);
  section.querySelector(".badges").replaceChildren(
    ...badges.map((name) => make("span", `badge ${name}`, name.replace("_", " "))));
  const correction = text.decision === "corrected" ? [quoted("correction", "Corrected to", text.correction)] : [];
  const controls = text.draft === null ? drawButtons(text) : drawEditor(text);
  section.querySelector(".deciding").replaceChildren(...correction, controls);
}

// An empty text gives nothing to publish.
const isAllowed = (text, decision) => decision !== "approved" || text.written.trim() !== "";

function showDecision(text, selector) {
  const section = sectionOf(text);
  drawDecision(section, text);
  (section.querySelector(selector) ?? section).focus({ preventScroll: true });
  hasUnexportedWork = true;
  drawProgress();
  return section;
}

function decide(text, decision) {
  if (decision === "corrected") {
    update(text, { draft: text.draft ?? text.correction ?? text.written });
    reveal(showDecision(text, "textarea").querySelector(".editor"));
  } else {
    update(text, { decision, draft: null });
    showDecision(text, `button.${text.decision}`);
  }
}

function closeEditor(text, keep) {
  if (keep) saveDraft(text);
  else update(text, { draft: null });
  showDecision(text, "button.corrected");
}

function drawProgress() {
  const decided = allTexts.filter(isDecided).length;
  byId("progress").textContent = `${count(decided)} of ${count(allTexts.length)} decided`;
  byId("clear").disabled = !decided && !sampleSize;
  byId("export").disabled = !allTexts.length;
  if (!storageWorks) warn("This browser is not keeping your decisions. Export them before you leave the page.");
  else warn("");

  // A size that could change once some answers are known would make the bound too hopeful.
  const sampled = checkedTexts.filter((text) => text.sampled && isDecided(text)).length;
  byId("sample-size").disabled = byId("draw").disabled = sampled > 0;
  if (sampleSize) byId("sample-size").value = sampleSize;
  byId("sample-state").textContent = sampleSize ? `${count(sampled)} of ${count(sampleSize)} sampled texts decided` : "";
  byId("status").querySelector("[value=sample]").disabled = !sampleSize;
}

function warn(message) {
  Object.assign(byId("warning"), { textContent: message, hidden: !message });
}

function onExport() {
  exportReview();
  hasUnexportedWork = false;
  const open = allTexts.filter((text) => text.draft !== null).map((text) => text.row.id);
  if (open.length) warn(`Not exported: the correction to record ${open[0]}, which is not saved (${count(open.length)} in all).`);
}

function onKey(event) {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("textarea, select, input:not([type=checkbox])")) return;
  const key = event.key.toLowerCase();
  const section = target.closest(".text");
  const turn = target.closest("figure") ? 0 : { arrowright: 1, arrowleft: -1 }[key];
  const direction = { j: 1, k: -1, ...(section && { arrowdown: 1, arrowup: -1 }) }[key];
  const decision = KEYS[key];
  if (!turn && !direction && !decision) return;
  event.preventDefault();
  const text = textOf.get(section);
  if (turn) {
    turnTo(page + turn);
  } else if (!section || !isOnScreen(section)) {
    // No key decides on a text that the reader cannot see: the first press only shows the place.
    if (chosen.length) goTo(textOf.get(sectionInView() ?? sections()[0]));
  } else if (direction) {
    step(text, direction, target.matches(".word") && ".word");
  } else if (!event.repeat && isAllowed(text, decision)) {
    decide(text, decision);
    if (decision === "approved" || decision === "rejected") step(text, 1);
  }
}

function watchReview() {
  byId("sampling").hidden = !checkedTexts.length;
  byId("population").textContent = `${count(checkedTexts.length)} checked text${checkedTexts.length === 1 ? "" : "s"}`;
  Object.assign(byId("sample-size"), { max: settings.draw.length, value: Math.min(100, settings.draw.length) });
  drawProgress();

  byId("export").addEventListener("click", onExport);
  document.addEventListener("keydown", onKey);
  addEventListener("storage", ({ key }) => {
    if (!key?.startsWith(KEY_PREFIX) || key === `${KEY_PREFIX}place`) return;
    loadDecisions(); // another tab has this page open
    redraw();
    drawProgress();
  });
  addEventListener("beforeunload", (event) => {
    if (!storageWorks && hasUnexportedWork) event.preventDefault();
  });
}
