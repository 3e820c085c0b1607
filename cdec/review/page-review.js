// The controls that decide on a text and correct it; the count of decisions; the export.

let hasUnexportedWork = false;

function drawEditor(text) {
  const value = text.draft ?? savedText(text);
  const box = Object.assign(make("textarea", ""), { value, dir: "auto", ariaLabel: "Corrected text" });
  box.selectionStart = box.selectionEnd = editor.caret ?? box.value.length;
  const keep = button("save", "Save", () => saveAndClose(text));
  keep.disabled = !canSave(text);
  const noteCaret = () => {
    if (editor?.text !== text || !box.isConnected) return;
    editor.caret = box.selectionEnd;
    notePlace();
  };
  box.addEventListener("selectionchange", noteCaret);
  box.addEventListener("input", () => {
    setDraft(text, box.value);
    noteCaret();
    keep.disabled = !canSave(text);
    drawBadges(sectionOf(text), text);
    noteWork();
  });
  box.addEventListener("keydown", (event) => {
    if (event.isComposing || event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (event.repeat || keep.disabled) return;
    saveAndClose(text);
    if (isDecided(text)) step(text, 1);
  });
  const hint = make("span", "hint keys", "Enter saves, Shift+Enter breaks the line, Esc cancels");
  return make("div", "editor on-screen", box, make("div", "actions", keep, button("cancel", "Cancel", closeEditor), hint));
}

function drawButtons(text) {
  const toggle = (decision, label) => button(decision, label, ({ detail }) => {
    decide(text, text.decision === decision ? "undecided" : decision);
    // After a click the button gives up the focus, or Space would press it again instead of scrolling.
    showDecision(text, !detail && `button.${decision}`);
  });
  const buttons = [
    Object.assign(toggle("approved", "Approve"), { disabled: !canApprove(text) }),
    button("corrected", "Correct", () => openEditor(text)),
    toggle("rejected", "Reject"),
  ];
  for (const each of buttons) each.ariaPressed = each.className === text.decision;
  return Object.assign(make("div", "actions on-screen", ...buttons), { role: "group", ariaLabel: "Decision" });
}

// A correction or a draft, with the only button that removes it.
function drawTyped(text, kind, label, afterDiscarding) {
  const discard = button("discard on-screen", "Discard", () => {
    if (!confirm(`Discard this ${kind}?\n\n${text[kind]}`)) return;
    update(text, afterDiscarding);
    showDecision(text);
  });
  const block = quoted(kind, label, text[kind]);
  if (editor?.text !== text) block.firstChild.append(discard);
  return block;
}

function drawBadges(section, text) {
  section.dataset.decision = text.decision;
  const badges = [text.status, text.sampled && "sampled", isDecided(text) && text.decision].filter(Boolean);
  section.querySelector(".badges").replaceChildren(
    ...badges.map((name) => make("span", `badge ${name}`, name.replace("_", " "))));
}

function drawDecision(section, text) {
  drawBadges(section, text);
  const parts = [];
  if (text.correction !== null) {
    const isAccepted = text.decision === "corrected";
    const left = { correction: null, decision: isAccepted ? "undecided" : text.decision };
    parts.push(drawTyped(text, "correction", isAccepted ? "Corrected to" : "Your correction, not accepted", left));
  }
  if (editor?.text === text) {
    parts.push(drawEditor(text));
  } else {
    if (text.draft !== null) parts.push(drawTyped(text, "draft", "Your draft, not saved", { draft: null }));
    parts.push(drawButtons(text));
  }
  section.querySelector(".deciding").replaceChildren(...parts);
}

function showDecision(text, selector) {
  const section = sectionOf(text);
  drawDecision(section, text);
  ((selector && section.querySelector(selector)) || section).focus({ preventScroll: true });
  noteWork();
}

function openEditor(text) {
  if (editor) closeEditor();
  editor = { text, caret: null };
  showDecision(text, "textarea");
  reveal(sectionOf(text).querySelector(".editor"));
  notePlace();
}

function closeEditor() {
  const { text } = editor;
  editor = null;
  showDecision(text);
  notePlace();
}

function saveAndClose(text) {
  saveDraft(text);
  closeEditor();
}

function noteWork() {
  hasUnexportedWork = true;
  drawProgress();
}

function drawProgress() {
  const decided = allTexts.filter(isDecided).length;
  byId("progress").textContent = `${count(decided)} of ${count(allTexts.length)} decided`;
  byId("clear").disabled = !decided && !sampleSize && !allTexts.some(isRewritten);
  byId("export").disabled = !allTexts.length;
  warn(storageWorks ? "" : "This browser is not keeping your decisions. Export them before you leave the page.");

  const sampled = checkedTexts.filter((text) => text.sampled && isDecided(text)).length;
  byId("sample-size").disabled = byId("draw").disabled = sampleIsFixed();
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
  const open = allTexts.filter((text) => text.draft !== null || (isRewritten(text) && !isDecided(text)));
  if (!open.length) return;
  warn(`Not to be published: the correction to record ${open[0].row.id}, which is not saved (${count(open.length)} in all).`);
}

// Another tab has this page open. Only what it changed is read, since this one may hold unstored work.
function onStorage({ key }) {
  const name = key?.startsWith(KEY_PREFIX) ? key.slice(KEY_PREFIX.length) : "place";
  if (name === "place") return;
  const text = allTexts[name];
  if (text) loadDecision(text);
  else loadSample();
  if (!text || sectionOf(text)) redraw();
  drawProgress();
}

function watchReview() {
  byId("sampling").hidden = !checkedTexts.length;
  byId("population").textContent = `${count(checkedTexts.length)} checked text${checkedTexts.length === 1 ? "" : "s"}`;
  byId("sample-size").max = settings.draw.length;
  drawProgress();

  byId("export").addEventListener("click", onExport);
  addEventListener("storage", onStorage);
  addEventListener("beforeunload", (event) => {
    if (!storageWorks && hasUnexportedWork) event.preventDefault();
  });
}
