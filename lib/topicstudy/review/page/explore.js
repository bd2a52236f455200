// The reading half of the page: map, words, search and documents.
// Users' text only ever enters the page as text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const words = data.words.map(([text, count, topics, counts]) => ({ text, count, topics, counts }));
const texts = new Map(data.texts);
const percent = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
let current = data.sheet[0].topic;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function shape(tag, parent) {
  return parent.appendChild(document.createElementNS(byId("map").namespaceURI, tag));
}

function drawMap() {
  const axes = [0, 1].map((axis) => data.topics.map((topic) => topic.point[axis]));
  const span = Math.max(...axes.map((values) => Math.max(...values) - Math.min(...values))) || 1;
  const centres = axes.map((values) => (Math.max(...values) + Math.min(...values)) / 2);
  const marks = [];
  const largestFirst = [...data.topics.keys()].sort((a, b) => data.topics[b].share - data.topics[a].share);
  for (const k of largestFirst) {
    const [x, y] = data.topics[k].point.map((value, axis) => 200 + (320 * (value - centres[axis])) / span);
    const group = shape("g", byId("map"));
    group.setAttribute("transform", `translate(${x} ${y})`);
    group.onclick = () => show(k);
    marks[k] = { group, circle: shape("circle", group), label: shape("text", group) };
    shape("title", group).textContent = `Topic ${k}`;
  }
  return marks;
}
const marks = drawMap();

// Areas show the topics' shares of the corpus, or of one word.
function sizeMap(word) {
  const ofWord = word && new Map(word.topics.map((k, n) => [k, word.counts[n] / word.count]));
  marks.forEach(({ group, circle, label }, k) => {
    const radius = 75 * Math.sqrt(word ? (ofWord.get(k) ?? 0) / 3 : data.topics[k].share);
    circle.setAttribute("r", radius && Math.max(radius, 2));
    label.textContent = radius > 6 || k === current ? k : "";
    group.classList.toggle("current", k === current);
  });
  byId("map-note").textContent = word
    ? `“${word.text}” occurs ${word.count} times, in topic ` +
      [...ofWord].slice(0, 8).map(([k, share]) => `${k} (${percent(share)})`).join(", ")
    : "Near topics use similar words; area is the share of the corpus. Point at a word to see its other topics.";
}

function pointsAt(node, word) {
  node.onmouseenter = () => sizeMap(word);
  node.onmouseleave = () => sizeMap();
  return node;
}

function showWords() {
  const lambda = Number(byId("lambda").value);
  byId("lambda-value").textContent = `λ = ${lambda.toFixed(1)}`;
  const ranked = data.topics[current].words
    .map(([w, phi, inside]) => {
      const relevance = Math.log(phi) - (1 - lambda) * Math.log(words[w].count / data.tokens);
      return { word: words[w], phi, inside, relevance };
    })
    .sort((a, b) => b.relevance - a.relevance)
    .slice(0, data.shownWords);
  const widest = Math.max(...ranked.map(({ word }) => word.count));
  const rows = ranked.map(({ word, phi, inside }) => {
    const part = element("div", { className: "inside", style: `width: ${(100 * inside) / word.count}%` });
    const bar = element("div", { style: `width: ${(100 * word.count) / widest}%` }, part);
    const cells = [word.text, phi.toFixed(4), bar].map((content) => element("td", {}, content));
    return pointsAt(element("tr", { title: `${Math.round(inside)} of ${word.count}` }, ...cells), word);
  });
  byId("words").tBodies[0].replaceChildren(...rows);
}

function showDocuments() {
  const entries = data.topics[current].documents.map(([id, share]) => {
    const text = texts.get(id) ?? "";
    const opening = element("span", { className: "opening" }, text && ` ${text.slice(0, 160)}…`);
    const summary = element("summary", {}, element("b", {}, `${id} (${percent(share)})`), opening);
    return element("details", {}, summary, element("p", {}, text || "The text is not part of this file."));
  });
  byId("documents").replaceChildren(...entries);
}

function search() {
  const query = byId("search").value.trim().toLowerCase().normalize("NFC");
  const hits = query ? words.filter((word) => word.text.toLowerCase().startsWith(query)) : [];
  hits.sort((a, b) => (b.text === query) - (a.text === query) || b.count - a.count);
  const lines = hits.slice(0, 6).map((word) => {
    const buttons = word.topics.slice(0, 6).map((k, n) =>
      element("button", { onclick: () => show(k) }, `${k} (${percent(word.counts[n] / word.count)})`));
    return pointsAt(element("p", {}, element("b", {}, word.text), " ", ...buttons), word);
  });
  byId("found").replaceChildren(...(query && !hits.length ? ["No such word among those in this file."] : lines));
}

function show(k) {
  current = k;
  const topic = data.topics[k];
  byId("topic").textContent = `Topic ${k}`;
  byId("shares").textContent =
    `Occurs in ${percent(topic.occurs)} of the documents (with at least ${100 * data.occurs}% of their words), ` +
    `and leads in ${percent(topic.leads)}.`;
  sizeMap();
  showWords();
  showDocuments();
  document.dispatchEvent(new Event("topic"));
}

byId("lambda").oninput = showWords;
byId("search").oninput = search;
