// The coding half of the page: the form, its storage in the browser, and the sheet as CSV.

const { model, format } = data.sheet[0];
const order = data.sheet.map((row) => row.topic);
const FIELDS = ["class", "name", "notes"];
const storageKey = `topicstudy ${format} ${model}`;
let work = { coder: "", codes: {} };

function say(text) {
  Object.assign(byId("message"), { textContent: text, hidden: !text });
}

function withStorage(action) {
  try {
    action(localStorage);
  } catch {
    say("This browser keeps nothing for this page. Export your work before you close or reload it.");
  }
}

function load() {
  withStorage((storage) => (work = JSON.parse(storage.getItem(storageKey)) ?? work));
  showForm();
}

function save() {
  withStorage((storage) => storage.setItem(storageKey, JSON.stringify(work)));
  showProgress();
}

const codeOf = (k) => work.codes[k] ?? {};

function record(field, value) {
  work.codes[current] = { ...codeOf(current), [field]: value };
  save();
}

const choices = data.codebook.map((entry, n) => {
  const radio = element("input", { type: "radio", name: "class", value: entry.class });
  radio.onchange = () => record("class", entry.class);
  const key = n < 9 ? element("kbd", {}, n + 1) : "";
  const names = [" ", element("b", {}, entry.class), " ", element("i", { lang: "fi" }, entry.finnish)];
  byId("classes").append(element("label", {}, radio, ...names, key, element("small", {}, entry.meaning)));
  return radio;
});

function showProgress() {
  const done = order.filter((k) => codeOf(k).class).length;
  Object.assign(byId("progress"), { max: order.length, value: done });
  byId("done").textContent = `${done} of ${order.length} coded`;
}

function showForm() {
  for (const radio of choices) radio.checked = radio.value === codeOf(current).class;
  for (const field of ["name", "notes"]) byId(field).value = codeOf(current)[field] ?? "";
  byId("coder").value = work.coder;
  byId("position").textContent = `${order.indexOf(current) + 1} / ${order.length}`;
  showProgress();
}

const step = (by) => show(order.at((order.indexOf(current) + by) % order.length));
const showUncoded = () => show(order.find((k) => !codeOf(k).class) ?? current);

// A leading apostrophe stops a spreadsheet from running the cell as a formula.
const quoted = (value) => `"${String(value).replace(/^(?=[=+\-@\t\r])/, "'").replaceAll('"', '""')}"`;

function exportSheet() {
  const coder = work.coder.trim();
  if (!coder) {
    byId("coder").focus();
    return say("Enter your name first, so that your sheet can be told from the others.");
  }
  const rows = data.sheet.map((row) => ({ ...row, ...codeOf(row.topic), coder }));
  const lines = [data.columns, ...rows.map((row) => data.columns.map((column) => row[column]))];
  const text = `\ufeff${lines.map((cells) => cells.map(quoted).join(",")).join("\r\n")}\r\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: `${coder} ${rows[0].model_name} ${model}.csv` }).click();
  say("");
}

function parseCsv(bytes) {
  let text = new TextDecoder().decode(bytes);
  if (text.includes("\ufffd")) text = new TextDecoder("windows-1252").decode(bytes);
  const separator = text.match(/[,;\t]/)?.[0] ?? ",";
  const cell = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\\r\\n]*))(${separator}|\\r\\n?|\\n|$)`, "g");
  const rows = [[]];
  for (const [, inQuotes, bare, end] of text.matchAll(cell)) {
    rows.at(-1).push((inQuotes?.replaceAll('""', '"') ?? bare).trim().replace(/^'(?=[=+\-@])/, ""));
    if (end !== separator) rows.push([]);
  }
  const [header, ...body] = rows;
  return body.map((cells) => Object.fromEntries(cells.map((value, n) => [header[n]?.toLowerCase(), value])));
}

async function importSheet(file) {
  const imported = { coder: work.coder, codes: { ...work.codes } };
  let replaces = false;
  for (const [n, row] of parseCsv(await file.arrayBuffer()).entries()) {
    if (!Object.values(row).some(Boolean)) continue;
    const refuse = (why) => say(`Nothing was imported. ${file.name}, row ${n + 2}: ${why}`);
    if (row.model !== model || Number(row.format) !== format) return refuse("this is no sheet for this model.");
    if (!/^\d+$/.test(row.topic) || !data.topics[row.topic]) return refuse(`there is no topic “${row.topic}”.`);
    const typed = row.class?.toLowerCase();
    const entry = typed && data.codebook.find((e) => [e.class, e.finnish].some((name) => name.toLowerCase() === typed));
    if (typed && !entry) return refuse(`“${row.class}” is not a class.`);
    const code = { class: entry?.class ?? "", name: row.name ?? "", notes: row.notes ?? "" };
    if (!FIELDS.some((field) => code[field])) continue;
    replaces ||= FIELDS.some((field) => codeOf(row.topic)[field] && codeOf(row.topic)[field] !== code[field]);
    imported.codes[row.topic] = code;
    imported.coder = row.coder || imported.coder;
  }
  if (replaces && !confirm("The sheet differs from codes in this browser. Replace them?")) return;
  work = imported;
  say(`Imported ${file.name}.`);
  save();
  showForm();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const target = event.target;
  if (target.matches("textarea, input:not([type=radio], [type=range])")) {
    const goesOn = event.key === "Enter" && target.id === "name";
    if (goesOn || event.key === "Escape") target.blur();
    if (goesOn) step(1);
    return;
  }
  if (event.key === "Enter" && target.matches("button, summary")) return;
  if (event.key.startsWith("Arrow") && target.id === "lambda") return;
  const actions = {
    ArrowRight: () => step(1),
    Enter: () => step(1),
    ArrowLeft: () => step(-1),
    n: () => byId("name").focus(),
    u: showUncoded,
    "/": () => byId("search").focus(),
  };
  const choice = choices[event.key - 1];
  const action = choice ? () => choice.click() : actions[event.key.length > 1 ? event.key : event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

for (const field of ["name", "notes"]) byId(field).oninput = (event) => record(field, event.target.value);
byId("coder").oninput = (event) => {
  work.coder = event.target.value;
  save();
};
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("export").onclick = exportSheet;
byId("import").onclick = () => byId("file").click();
byId("file").onchange = async (event) => {
  await importSheet(event.target.files[0]);
  event.target.value = "";
};
byId("clear").onclick = () => {
  if (!confirm("Remove all codes for this model from this browser? Export them first if you still need them.")) return;
  work = { coder: "", codes: {} };
  save();
  showUncoded();
};
document.addEventListener("keydown", onKey);
document.addEventListener("topic", showForm);
window.addEventListener("storage", load); // another tab must not overwrite this one's work
load();
showUncoded();
