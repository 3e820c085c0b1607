// Keeps from the buttons a click or a tap that was not aimed at them.

const DOUBLE_CLICK = { milliseconds: 500, pixels: 32 };
let lastClick = null;
let beganOnTip = false;

// The first click may put another button under the pointer, as Save puts Approve. Not every
// browser counts taps in `detail`.
function repeatsLastClick({ detail, timeStamp, x, y, target }) {
  if (!detail || !lastClick) return false; // a key made it, or came between
  const isNear = Math.hypot(x - lastClick.x, y - lastClick.y) < DOUBLE_CLICK.pixels;
  const isSoon = detail > 1 || timeStamp - lastClick.timeStamp < DOUBLE_CLICK.milliseconds;
  return isNear && isSoon && target.closest(".card") === lastClick.card;
}

// The tooltip lets the pointer through, so that it never gets in the way of pointing.
function isOnTip({ x, y }) {
  const box = tip.getBoundingClientRect();
  return !tip.hidden && box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
}

function guardClick(event) {
  const isStray = (event.detail && beganOnTip) || repeatsLastClick(event);
  if (!isStray || !event.target.closest(".deciding button")) return;
  event.stopPropagation();
  noteClick(event);
  const section = event.target.closest(".text");
  (section.querySelector("textarea") ?? section).focus({ preventScroll: true });
}

function noteClick({ timeStamp, x, y }) {
  lastClick = { timeStamp, x, y, card: document.elementFromPoint(x, y)?.closest(".card") };
}

function watchClicks() {
  addEventListener("pointerdown", (event) => (beganOnTip = isOnTip(event)), { capture: true });
  addEventListener("click", guardClick, { capture: true });
  addEventListener("click", noteClick); // once the click has had its effect
  for (const type of ["keydown", "input"]) addEventListener(type, () => (lastClick = null));
}
