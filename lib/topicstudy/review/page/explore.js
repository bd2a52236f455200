// The reading half of the viewer: map, words, search and documents.

const MAP = { centre: 200, span: 320, radius: 75, labelledRadius: 6 };
const MOST_LISTED = 6; // search hits, and topics of a word
const OPENING = 160; // characters of a folded document
const SLIDER_STOPS = [0.6, 0, 1];

const percent = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;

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
    const [x, y] = data.topics[k].point.map((value, axis) => MAP.centre + (MAP.span * (value - centres[axis])) / span);
    const group = shape("g", byId("map"));
    group.setAttribute("transform", `translate(${x} ${y})`);
    group.onclick = () => show(k);
    marks[k] = { group, circle: shape("circle", group), label: shape("text", group) };
    shape("title", group).textContent = `Topic ${k}`;
  }
  return marks;
}
const marks = drawMap();

function mainTopics(word) {
  const all = Object.entries(word.shares).map(([k, share]) => ({ k: Number(k), share, label: `${k} (${percent(share)})` }));
  return all.sort((a, b) => b.share - a.share).slice(0, MOST_LISTED);
}

// Areas show the topics' shares of the corpus, or of one word.
function sizeMap(word) {
  marks.forEach(({ group, circle, label }, k) => {
    const radius = MAP.radius * Math.sqrt(word ? (word.shares[k] ?? 0) / 3 : data.topics[k].share);
    circle.setAttribute("r", radius && Math.max(radius, 2));
    label.textContent = radius > MAP.labelledRadius || k === current() ? k : "";
    group.classList.toggle("current", k === current());
  });
  const topics = word && mainTopics(word).map(({ label }) => label).join(", ");
  byId("map-note").textContent = word
    ? `“${word.text}” occurs ${word.count} times, in ${topics ? `topic ${topics}` : "no topic to speak of"}.`
    : "Near topics use similar words; area is the share of the corpus. Point at a word to see its other topics.";
}

function pointsAt(node, word) {
  node.onmouseenter = () => sizeMap(word);
  node.onmouseleave = () => sizeMap();
  return node;
}

function drawWords() {
  const lambda = Number(byId("lambda").value);
  byId("lambda-value").textContent = `λ = ${lambda.toFixed(1)}`;
  const { places, probabilities, counts } = data.topics[current()];
  const candidates = places.map((place, n) => {
    const word = data.words[place];
    const relevance = Math.log(probabilities[n]) - (1 - lambda) * Math.log(word.count + data.doubt);
    return { word, relevance, probability: probabilities[n], inside: counts[n] };
  });
  const ranked = candidates.sort((a, b) => b.relevance - a.relevance).slice(0, data.shownWords);

  // The longest tenth of the bars are cut, so that a few common words cannot shrink the others.
  const scale = ranked.map(({ word }) => word.count).sort((a, b) => b - a)[Math.round(ranked.length / 10)];
  const width = (count) => `width: ${100 * Math.min(count / scale, 1)}%`;
  const rows = ranked.map(({ word, probability, inside }) => {
    const bars = [element("div", { style: width(word.count) }), element("div", { className: "inside", style: width(inside) })];
    const cells = [
      element("td", {}, word.text),
      element("td", {}, probability.toFixed(4)),
      element("td", { className: word.count > scale ? "cut" : "" }, ...bars),
    ];
    return pointsAt(element("tr", { title: `${word.text}: ${Math.round(inside)} of ${word.count}` }, ...cells), word);
  });
  byId("words").tBodies[0].replaceChildren(...rows);
}

function turnSlider() {
  byId("lambda").value = SLIDER_STOPS[(SLIDER_STOPS.indexOf(Number(byId("lambda").value)) + 1) % SLIDER_STOPS.length];
  drawWords();
}

function drawDocuments() {
  const entries = data.topics[current()].documents.map(({ row, share }) => {
    const { name, text } = data.documents[row] ?? { name: "A document that is not in this corpus", text: "" };
    const opening = element("span", { className: "opening" }, text && ` ${text.slice(0, OPENING)}…`);
    const summary = element("summary", {}, element("b", {}, `${name} (${percent(share)})`), opening);
    return element("details", {}, summary, element("p", {}, text || "The text is not part of this file."));
  });
  byId("documents").replaceChildren(...entries);
}

function toggleDocuments() {
  const open = !byId("documents").querySelector("[open]");
  for (const entry of byId("documents").children) entry.open = open;
  (open ? byId("documents") : document.body).scrollIntoView();
}

// A word is found by its own spelling, and by the forms that it has in the texts.
function search() {
  const query = simplified(byId("search").value);
  const spellings = (word) => (word.spellings ??= [word.text, ...(word.forms ?? [])].map(simplified));
  const isExact = (word) => spellings(word).includes(query);
  const hits = data.words.filter((word) => query && spellings(word).some((form) => form.startsWith(query)));
  hits.sort((a, b) => isExact(b) - isExact(a) || b.count - a.count);
  const lines = hits.slice(0, MOST_LISTED).map((word) => {
    const buttons = mainTopics(word).map(({ k, label }) => element("button", { onclick: () => show(k) }, label));
    return pointsAt(element("p", {}, element("b", {}, word.text), " ", ...buttons), word);
  });
  const nothing = "No topic has this word. It may be a stop word, or too rare.";
  byId("found").replaceChildren(...(query && !hits.length ? [nothing] : lines));
}

function drawTopic(k) {
  const { occurs, leads } = data.topics[k];
  byId("topic").textContent = `Topic ${k}`;
  byId("shares").textContent = data.isClustering
    ? `holds ${percent(leads)} of the documents.`
    : `occurs in ${percent(occurs)} of documents (at ${100 * data.occurs}% or more), and leads in ${percent(leads)}.`;
  sizeMap();
  drawWords();
  drawDocuments();
}

byId("lambda").oninput = drawWords;
byId("search").oninput = search;
