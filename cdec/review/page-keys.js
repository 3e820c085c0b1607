// The keyboard's shortcuts. They are plain letters, so typing must never be taken for them.

const DECISION_KEYS = { a: "approved", c: "corrected", r: "rejected", u: "undecided" };
const TYPING_PAUSE = 600; // milliseconds; keys that follow each other sooner are one run
// `before` has each decision that the run changed. `isUnread` says that the page has just outlined
// a text by itself, too lately for anyone to have read it.
const newRun = () => ({ end: -Infinity, isTyping: false, isUnread: false, before: [] });
let run = newRun();
let lastKey = null;
let tabbedTo = null;

// Space presses a control. Arrows move a slider, a figure, or a filter that was reached by Tab.
function belongsToControl({ key, target }) {
  if (key === " ") return target.matches("button, summary, input, select");
  return key.startsWith("Arrow") && (target.closest("figure, [type=range]") || (target === tabbedTo && target.matches("select")));
}

// While the editor is open, typing goes there, wherever a stray click has left the focus.
function sendToEditor(event) {
  const { key, target } = event;
  const own = sectionOf(editor.text);
  if (key.length > 1 && !/^(Arrow|Backspace)/.test(key)) return;
  // On another text the key may have been meant as a shortcut, so it only leads back.
  if ((target.closest(".text") ?? own) !== own) event.preventDefault();
  own.querySelector("textarea").focus({ preventScroll: true });
  reveal(own.querySelector(".editor"));
}

// "and" begins with the key that approves. Its "n" shows it to be a word, and takes that back.
function takeBackRun() {
  run.isTyping = true;
  if (!run.before.length) return;
  const [[first]] = run.before;
  if (editor) closeEditor(); // as the "c" of "act" opened it
  for (const [text, decision] of run.before.splice(0).reverse()) update(text, { decision });
  redraw();
  goTo(first);
  drawProgress();
  warn("That looked like typing, so it decided nothing.");
}

function decideByKey(text, decision) {
  if (run.isUnread) return warn("That key came too soon after the last, so it decided nothing.");
  if (decision === "corrected") return openEditor(text);
  if (decision === "approved" && !canApprove(text)) return;
  run.before.push([text, text.decision]);
  decide(text, decision);
  showDecision(text);
  if (decision !== "undecided") step(text, 1);
  run.isUnread = !sectionOf(text)?.matches(":focus-within");
}

function onShortcut(event) {
  const { target } = event;
  const key = event.key.toLowerCase();
  const section = target.closest(".text");
  const turn = { arrowright: 1, arrowleft: -1 }[key];
  const direction = { j: 1, k: -1, ...(target.closest(".text, select") && { arrowdown: 1, arrowup: -1 }) }[key];
  const decision = DECISION_KEYS[key];
  if (target.matches("textarea")) run.isUnread = true; // Enter has saved a correction, and moved on
  if (turn || direction) run.isUnread = false;
  if (!turn && !direction && !decision) return key.length === 1 && takeBackRun();
  event.preventDefault();
  if (run.isTyping && key.length === 1) return;
  if (turn) {
    turnTo(page + turn);
  } else if (!section || !isOnScreen(section)) {
    // No key decides on a text that the reader cannot see: the first press only shows the place.
    if (chosen.length) goTo(textOf.get(sectionInView() ?? sections()[0]));
    run.isUnread = Boolean(decision);
  } else if (direction) {
    step(textOf.get(section), direction, target.matches(".word") && ".word");
  } else if (!event.repeat) {
    decideByKey(textOf.get(section), decision);
  }
}

const endRun = () => (run = newRun());

// Approve and Reject take a decision back at their second press, so a doubled or held key gives one.
function pressesButtonAgain({ key, target, repeat, timeStamp }) {
  const isDoubled = key === lastKey?.key && timeStamp - lastKey.timeStamp < TYPING_PAUSE;
  return (repeat || isDoubled) && (key === "Enter" || key === " ") && target.matches(".deciding button");
}

function onKey(event) {
  const { key, target } = event;
  const isSecondPress = pressesButtonAgain(event);
  lastKey = { key, timeStamp: event.timeStamp };
  if (isSecondPress) return event.preventDefault();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return endRun();
  if (target.matches("[type=search], [type=number]") || belongsToControl(event)) return endRun();
  if (event.timeStamp - run.end > TYPING_PAUSE) endRun();
  run.end = event.timeStamp;
  if (!editor) {
    onShortcut(event);
  } else if (run.before.length && /^\p{L}$/u.test(key)) {
    event.preventDefault();
    takeBackRun();
  } else {
    endRun();
    if (key === "Escape") closeEditor();
    else if (!target.matches("textarea")) sendToEditor(event);
  }
}

function watchKeys() {
  document.addEventListener("keydown", onKey);
  records.addEventListener("input", endRun);
  document.addEventListener("keyup", ({ key, target }) => key === "Tab" && (tabbedTo = target));
  document.addEventListener("pointerdown", () => {
    tabbedTo = lastKey = null;
    endRun();
  });
}
