// The controls. Only one page of records is ever in the document, which keeps a large file quick.

const PAGE_SIZE = 25;
const BINS = 40;
const byId = (id) => document.getElementById(id);
const count = (n) => n.toLocaleString("en");
const percent = (part, whole) => `${((100 * part) / (whole || 1)).toFixed(1)}%`;

const records = byId("records");
const view = { query: "", order: "input", onlyMarked: false, threshold: settings.threshold };
const audits = rows.length ? rows[0].texts.map((text) => text.audit) : [];
let chosen = rows;
let page = 0;

// The wording for generated texts, for audited ones, or for a page that holds both.
function wording(generated, audited) {
  const both = [audits.includes(false) && generated, audits.includes(true) && audited];
  return both.filter(Boolean).join(" or ") || generated;
}

function drawSummary() {
  const mark = wording("deleted", "unsupported");
  const names = ["Mean " + wording("confidence", "faithfulness"), `Words ${mark}`, "Unmarked texts"];
  const body = audits.map((audit, system) => {
    const sum = totals(system, view.threshold);
    const mean = audit ? sum.score / rows.length : sum.value / (sum.words || 1);
    const cells = [decimal(mean), percent(sum.marked, sum.words), percent(sum.clean, rows.length)];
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

function drawPage() {
  clearEvidence();
  const start = page * PAGE_SIZE;
  const shown = chosen.slice(start, start + PAGE_SIZE);
  const mark = () => markWords(records, view.threshold);
  records.replaceChildren(...shown.map((row) => drawCard(row, mark)));
  mark();
  if (!shown.length) records.append(make("p", "empty", rows.length ? "No record matches." : "No records."));
  const range = shown.length ? `${count(start + 1)}\u2013${count(start + shown.length)}` : "0";
  byId("count").textContent = `${range} of ${count(chosen.length)}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = start + PAGE_SIZE >= chosen.length;
}

function turnTo(number) {
  page = number;
  drawPage();
  scrollTo(0, Math.min(scrollY, document.querySelector(".masthead").offsetHeight));
}

function choose(change) {
  chosen = selectRows(Object.assign(view, change));
  turnTo(0);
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
  if (view.onlyMarked || (changed && view.query)) choose({});
  else if (changed) drawPage();
  else markWords(records, threshold);
}

function start() {
  if (settings.systems.length > 1) {
    settings.systems.forEach((name, i) => byId("order").add(new Option(`Worst first: ${name}`, i)));
  }
  document.querySelector(".measure").textContent = wording("confidence", "support");
  const evidence = rows[0]?.texts.find((text) => text.evidence)?.evidence;
  if (evidence) byId("evidence").textContent = `Evidence used: ${evidence}.`;
  byId("key-deleted").hidden = !audits.includes(false);
  byId("key-unsupported").hidden = !audits.includes(true);

  const on = (id, type, act) => byId(id).addEventListener(type, ({ target }) => act(target));
  on("search", "input", ({ value }) => choose({ query: value }));
  on("order", "change", ({ value }) => choose({ order: value }));
  on("only-marked", "change", ({ checked }) => choose({ onlyMarked: checked }));
  on("threshold", "input", ({ value }) => setThreshold(Math.round(value * UNIT)));
  on("reset", "click", () => setThreshold(settings.threshold));
  on("previous", "click", () => turnTo(page - 1));
  on("next", "click", () => turnTo(page + 1));
  watchEvidence(records);

  drawHistogram();
  setThreshold(settings.threshold);
  drawPage();
}

start();
