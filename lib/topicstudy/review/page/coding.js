// The viewer's task: a class, a name and notes for each topic.

const isClass = (name) => data.codebook.some((entry) => entry.class === name);

const classChoices = data.codebook.map((entry, n) => {
  const names = [element("b", {}, entry.class), " ", element("i", { lang: "fi" }, entry.finnish)];
  return choice(n + 1, { class: entry.class }, ...names, element("small", {}, entry.meaning));
});
byId("classes").append(...classChoices);
for (const field of ["name", "notes"]) byId(field).oninput = (event) => record({ [field]: event.target.value });

// Saving as CSV may damage the letters beyond ASCII, so they count only where they spell another topic's words.
function areWordsOf(blank, written) {
  const ascii = (text) => text.normalize("NFC").toLowerCase().replace(/[^a-z0-9]/g, "");
  const spelled = data.sheet.filter((row) => simplified(row.top_words) === simplified(written));
  return spelled.length ? spelled.includes(blank) : ascii(written) === ascii(blank.top_words);
}

const task = {
  fields: ["class", "name", "notes"],
  done: "coded",
  lacks: (code) => [!isClass(code.class) && "class", !code.name?.trim() && "name"].filter(Boolean).join(" and no "),
  drawItem: drawTopic,
  keys: {
    n: () => byId("name").focus(),
    m: () => byId("notes").focus(),
    l: turnSlider,
    d: toggleDocuments,
    "/": () => byId("search").select(),
  },
  onEnter: { name: () => step(1), search: () => byId("found").querySelector("button")?.click() },

  drawAnswer(code) {
    classChoices.forEach((label, n) => (label.control.checked = data.codebook[n].class === code.class));
    byId("former-class").hidden = !code.class || isClass(code.class);
    byId("former-class").textContent = `You chose “${code.class}”, which is no longer a class. Choose again.`;
    fill("name", code.name);
    fill("notes", code.notes);
  },

  readAnswer(row, blank, refuse) {
    if (!areWordsOf(blank, row.top_words)) {
      refuse(`these are not the top words of topic ${blank.topic}. Was one column sorted without the others?`);
    }
    const named = (key) => data.codebook.find((entry) => entry[key] && simplified(entry[key]) === simplified(row.class));
    const entry = named("class") ?? named("finnish");
    if (row.class && !entry) refuse(`“${row.class}” is not a class.`);
    return { class: entry?.class ?? "", name: row.name, notes: row.notes };
  },
};
