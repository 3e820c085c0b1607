// The summary and the controls.

const BINS = 40;
const percent = (part, whole) => `${((100 * part) / (whole || 1)).toFixed(1)}%`;
const audits = rows.length ? rows[0].texts.map((text) => text.audit) : [];
const hasStatuses = allTexts.some((text) => text.status);

// The wording for generated texts, for audited ones, or for a page that holds both.
function wording(generated, audited) {
  const both = [audits.includes(false) && generated, audits.includes(true) && audited];
  return both.filter(Boolean).join(" or ") || generated;
}

function drawSummary() {
  const mark = wording("deleted", "unsupported");
  const names = ["Mean " + wording("confidence", "faithfulness"), `Words ${mark}`];
  // A text can need review with no word marked, so where there are statuses, they are counted.
  names.push(...(hasStatuses ? ["Checked", "Need review"] : ["Unmarked texts"]));
  const body = audits.map((audit, system) => {
    const sum = totals(system, view.threshold);
    const mean = audit ? sum.score / rows.length : sum.value / (sum.words || 1);
    const cells = [decimal(mean), percent(sum.marked, sum.words)];
    const link = (status) => button(`link ${status}`, count(sum[status]), () => showOnly(status));
    cells.push(...(hasStatuses ? ["checked", "needs_review"].map(link) : [percent(sum.clean, rows.length)]));
    const name = heading("row", make("bdi", "", settings.systems[system]));
    return make("tr", "", name, ...cells.map((cell) => make("td", "", cell)));
  });
  const size = `${count(rows.length)} record${rows.length === 1 ? "" : "s"}`;
  const head = make("tr", "", ...[size, ...names].map((name) => heading("col", name)));
  byId("summary").replaceChildren(make("thead", "", head), make("tbody", "", ...body));
}

function drawHistogram() {
  const counts = histogram(BINS);
  const most = Math.max(1, ...counts);
  for (const n of counts) {
    // The root keeps the few doubtful words visible beside the many sure ones.
    byId("histogram").appendChild(make("i", "")).style.setProperty("--height", Math.sqrt(n / most));
  }
}

function drawFilters() {
  byId("search").value = view.query;
  byId("only-marked").checked = view.onlyMarked;
  for (const name of ["status", "decision", "order"]) byId(name).value = view[name];
}

// Shows all the texts of one status and no others, from the first.
function showOnly(status) {
  choose({ query: "", status, decision: "", order: view.order, onlyMarked: false });
  drawFilters();
}

function onDraw() {
  if (!byId("sample-size").reportValidity()) return;
  drawSample(byId("sample-size").valueAsNumber);
  showOnly("sample");
  drawProgress();
}

function onClear() {
  if (!confirm("Clear every decision, correction and the sample from this browser?")) return;
  clearDecisions();
  showOnly("");
  drawProgress();
}

function setThreshold(threshold) {
  view.threshold = threshold;
  byId("threshold").value = threshold / UNIT;
  byId("threshold-value").value = decimal(threshold, threshold % 10 ? 4 : 3);
  byId("reset").disabled = threshold === settings.threshold;
  [...byId("histogram").children].forEach((bar, i) =>
    bar.classList.toggle("under", ((i + 0.5) * UNIT) / BINS < threshold));
  const changed = chooseTexts(threshold);
  drawSummary();
  if (changed && view.order !== "input") choose({ order: view.order });
  else if (view.onlyMarked || (changed && view.query)) choose({});
  else if (changed) redraw();
  else markWords(records, threshold);
}

function start() {
  if (settings.systems.length > 1) {
    settings.systems.forEach((name, i) => byId("order").add(new Option(`Worst first: ${name}`, i)));
  }
  document.querySelector(".measure").textContent = wording("confidence", "support");
  const evidence = rows[0]?.texts.find((text) => text.evidence)?.evidence;
  if (evidence) byId("evidence").textContent = `Evidence used: ${evidence}.`;
  byId("status").hidden = !hasStatuses;
  byId("key-deleted").hidden = !audits.includes(false);
  byId("key-unsupported").hidden = !audits.includes(true);
  for (const kind of ["inferred", "unverified"]) {
    byId(`key-${kind}`).hidden = !allTexts.some(({ words }) => words.some((word) => word[kind]));
  }

  const on = (id, type, act) => byId(id).addEventListener(type, ({ target }) => act(target));
  on("search", "input", ({ value }) => choose({ query: value }));
  on("status", "change", ({ value }) => choose({ status: value }));
  on("decision", "change", ({ value }) => choose({ decision: value }));
  on("order", "change", ({ value }) => choose({ order: value }));
  on("only-marked", "change", ({ checked }) => choose({ onlyMarked: checked }));
  on("threshold", "input", ({ value }) => setThreshold(Math.round(value * UNIT)));
  on("reset", "click", () => setThreshold(settings.threshold));
  on("previous", "click", () => turnTo(page - 1));
  on("next", "click", () => turnTo(page + 1));
  on("draw", "click", onDraw);
  byId("sample-size").addEventListener("keydown", ({ key }) => key === "Enter" && onDraw());
  on("clear", "click", onClear);
  // The toolbar wraps, and each record's panel stops just under it.
  const measure = () => records.style.setProperty("--toolbar", `${byId("toolbar").offsetHeight}px`);
  new ResizeObserver(measure).observe(byId("toolbar"));

  allTexts.forEach(loadDecision);
  loadSample();
  drawHistogram();
  setThreshold(settings.threshold);
  watchEvidence(records);
  watchReview();
  watchKeys();
  watchClicks();
  watchPlace();
  drawFilters();
}

start();
