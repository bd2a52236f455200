// The work as a CSV file, out and in. An import passes the checks that returned.py applies to the same file.

const simplified = (text) => text.normalize("NFC").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const wholeNumber = (text) => text.replace(/[.,]0+$/, "");
const isAnswered = (answer) => task.fields.some((field) => answer[field]);

// A leading apostrophe stops a spreadsheet from running the cell as a formula.
const quoted = (value) => `"${String(value).replace(/^(?=[=+\-@\t\r])/, "'").replaceAll('"', '""')}"`;

function exportSheet() {
  refresh();
  const coder = work.coder.trim();
  if (!coder) {
    byId("coder").focus();
    return say("Enter your name first, so that your sheet can be told from the others.");
  }
  const rows = data.sheet.map((row) => ({ ...row, ...answerTo(row[data.itemColumn]), coder }));
  const lines = [data.columns, ...rows.map((row) => data.columns.map((column) => row[column]))];
  const text = `\ufeff${lines.map((cells) => cells.map(quoted).join(",")).join("\r\n")}\r\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: `${coder} ${data.fileStem}.csv` }).click();
  say(gaps().length ? `Exported, with ${gaps().length} of ${END} still open.` : "");
}

function splitCsv(text, separator) {
  const cell = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\\r\\n]*))(${separator}|\\r\\n?|\\n|$)`, "g");
  const lines = [[]];
  for (const [, inQuotes, bare, end] of text.matchAll(cell)) {
    lines.at(-1).push((inQuotes?.replaceAll('""', '"') ?? bare).trim().replace(/^'(?=[=+\-@])/, ""));
    if (end !== separator) lines.push([]);
  }
  return lines;
}

// The rows below the headings, under whichever separator shows them all.
function readRows(bytes) {
  let text = new TextDecoder().decode(bytes);
  if (text.includes("\ufffd")) text = new TextDecoder("windows-1252").decode(bytes);
  const placeOf = (column, headings) => headings.map(simplified).indexOf(simplified(column));
  for (const separator of ",;\t") {
    const lines = splitCsv(text, separator);
    const top = lines.findIndex((cells) => data.requiredColumns.every((column) => placeOf(column, cells) >= 0));
    if (top < 0) continue;
    const named = (cells) => data.columns.map((column) => [column, cells[placeOf(column, lines[top])] ?? ""]);
    return lines.map((cells, n) => ({ ...Object.fromEntries(named(cells)), number: n + 1 })).slice(top + 1);
  }
  throw new Error(`It is not a CSV file with the columns ${data.requiredColumns.join(", ")}.`);
}

function readWork(rows) {
  const codes = {};
  for (const row of rows.filter(isAnswered)) {
    const refuse = (why) => {
      throw new Error(`In row ${row.number}, ${why}`);
    };
    const blank = data.sheet.find((own) => String(own[data.itemColumn]) === wholeNumber(row[data.itemColumn]));
    if (row[data.ownerColumn].toLowerCase() !== data.sheet[0][data.ownerColumn]) refuse(`the ${data.ownerColumn} is another.`);
    if (wholeNumber(row.format) !== String(data.sheet[0].format)) refuse(`the format “${row.format}” is unknown.`);
    if (!blank) refuse(`there is no ${data.itemColumn} “${row[data.itemColumn]}”.`);
    const item = blank[data.itemColumn];
    const answer = task.readAnswer(row, blank, refuse);
    if (contradicts(codes[item] ?? {}, answer)) refuse(`${data.itemColumn} ${item} has a second, different answer.`);
    codes[item] = merged(codes[item], answer);
  }
  if (!Object.keys(codes).length) throw new Error("It has no answers in it.");
  const coders = rows.map((row) => row.coder).filter(Boolean);
  if (new Set(coders.map(simplified)).size > 1) throw new Error("It holds the work of several people.");
  return { coder: coders[0] ?? "", codes };
}

const contradicts = (old, answer) => task.fields.some((field) => old[field] && answer[field] && old[field].trim() !== answer[field]);
const merged = (old, answer) => Object.fromEntries(task.fields.map((field) => [field, answer[field] || old?.[field] || ""]));

// Two people's work is never mixed: another's sheet takes the place of what is here, or stays out.
function adopt(sheet) {
  load();
  const hasWork = Object.values(work.codes).some(isAnswered);
  const owner = work.coder.trim();
  if (sheet.coder && simplified(sheet.coder) !== simplified(owner)) {
    const question = `This sheet is by ${sheet.coder}. Drop the work of ${owner || "an unnamed coder"} from this browser, and go on as ${sheet.coder}?`;
    if ((hasWork || owner) && !confirm(question)) return false;
    change(() => (work = sheet));
    return true;
  }
  const answers = Object.entries(sheet.codes);
  if (hasWork && !sheet.coder && !confirm("This sheet has no coder's name. Add it to your own work?")) return false;
  const differing = answers.filter(([item, answer]) => contradicts(answerTo(item), answer)).length;
  if (differing && !confirm(`The sheet differs from ${differing} of your answers here. Replace those?`)) return false;
  change(() => answers.forEach(([item, answer]) => (work.codes[item] = merged(answerTo(item), answer))));
  return true;
}

async function importSheet(input) {
  const [file] = input.files;
  try {
    const sheet = readWork(readRows(await file.arrayBuffer()));
    say(adopt(sheet) ? `Imported ${file.name}.` : `Nothing was imported from ${file.name}.`);
  } catch (error) {
    say(`Nothing was imported from ${file.name}. ${error.message}`);
  }
  input.value = "";
}
