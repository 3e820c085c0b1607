// The review as a CSV file, which records/reviewed.py reads back.

const LONGEST_PART = 30000; // Excel cuts a cell at 32,767 characters

// The rule of safe_cell in spreadsheet.py. A test holds the two together.
const GUARDED_OR_FORMULA = /^'*(?:[\s\x1c-\x1f\x85]*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n])/;
const PLAIN_NUMBER = /^(?:[+-]?[\d.,]*\d(?:[eE][+-]?\d+)?%?|-+)$/;
const safeCell = (cell) => (GUARDED_OR_FORMULA.test(cell) && !PLAIN_NUMBER.test(cell) ? `'${cell}` : cell);

// Every cell is quoted, since a spreadsheet may split at semicolons or tabs too.
const csvLine = (cells) => `${cells.map((cell) => `"${safeCell(cell).replaceAll('"', '""')}"`).join(",")}\r\n`;

function inputCells(row) {
  const cells = settings.headings.map(() => "");
  for (const [index, cell] of row.cells) cells[index] = cell;
  return cells;
}

// All that the reader must get back unchanged, as ASCII JSON: no spreadsheet respells that, and
// any encoding holds it. Braces round each part keep its ends from being trimmed or run.
function sealedParts(text, cells) {
  const members = JSON.stringify({
    ...settings.header,
    page: settings.fingerprint,
    texts: allTexts.length,
    checked: checkedTexts.length,
    sample: sampleSize,
    checked_index: text.checkedIndex,
    system: settings.systems[text.system],
    text: text.written,
    correction: (text.decision === "corrected" ? text.correction : text.draft ?? text.correction) ?? "",
    columns: settings.headings.map((heading, i) => [heading, cells[i]]),
    withheld: settings.withheld,
  }).slice(1, -1);
  const ascii = `${members},"record":${text.row.record}`.replace(
    /[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return Array.from({ length: Math.ceil(ascii.length / LONGEST_PART) }, (_, i) =>
    `{${ascii.slice(i * LONGEST_PART, (i + 1) * LONGEST_PART)}}`);
}

function exportedLines() {
  const body = allTexts.map((text) => {
    const cells = inputCells(text.row);
    const own = [finalText(text), text.decision, text.written, text.status ?? "", settings.systems[text.system]];
    return [...cells, ...own, text.sampled ? "yes" : "", ...sealedParts(text, cells)];
  });
  const header = [...settings.headings, ...settings.added];
  const width = body.reduce((most, cells) => Math.max(most, cells.length), header.length);
  for (let part = 2; header.length < width; part++) header.push(`${settings.added.at(-1)}_${part}`);
  return [header, ...body].map((cells) => csvLine(header.map((_, i) => cells[i] ?? "")));
}

function exportReview() {
  // Without the byte-order mark, Excel does not take the file for UTF-8.
  const file = new Blob(["\ufeff", ...exportedLines()], { type: "text/csv;charset=utf-8" });
  const stem = decodeURIComponent(location.pathname.split("/").at(-1)).replace(/\.html?$/i, "");
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(file), download: `${stem || "page"}-reviewed.csv` }).click();
}
