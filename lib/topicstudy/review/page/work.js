// What both pages share: one stored state, from which the form is always drawn, and the way through the items.
// Each page defines `task`, which says what an item is. Users' text only ever enters a page as text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const order = data.sheet.map((row) => row[data.itemColumn]);
const END = order.length;
const noWork = () => ({ coder: "", codes: {} });

let work = noWork();
let position = 0;
let storageWorks = true;

const current = () => order[position];
const answerTo = (item) => work.codes[item] ?? {};
const gaps = () => order.filter((item) => task.lacks(answerTo(item)));

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function say(text) {
  const warning = storageWorks ? "" : "This browser keeps nothing for this page. Export your work before you leave it.";
  byId("message").textContent = `${text} ${warning}`.trim();
  byId("message").hidden = !text && !warning;
}

function withStorage(action) {
  try {
    if (storageWorks) action(localStorage);
  } catch {
    storageWorks = false;
    window.onbeforeunload = (event) => event.preventDefault();
    say("");
  }
}

function load() {
  withStorage((storage) => (work = JSON.parse(storage.getItem(data.storageKey)) ?? work));
}

// Reading first keeps a tab that has slept from overwriting what another tab has stored since.
function change(edit) {
  load();
  edit();
  withStorage((storage) => storage.setItem(data.storageKey, JSON.stringify(work)));
  draw();
}

function record(answer) {
  change(() => (work.codes[current()] = { ...answerTo(current()), ...answer }));
}

function fill(id, text = "") {
  if (byId(id).value !== text) byId(id).value = text;
}

// No two radio buttons share a name, since the arrow keys would then move the choice among them.
function choice(number, answer, ...label) {
  const radio = element("input", { type: "radio", name: `choice ${number}`, autocomplete: "off" });
  radio.onclick = () => {
    radio.blur();
    record(answer);
  };
  radio.oninput = refresh; // Firefox ticks a restored tab's buttons from its own memory, without a click
  radio.onkeydown = (event) => {
    if (event.key.startsWith("Arrow")) radio.blur(); // Firefox would tick it
  };
  return element("label", {}, radio, number <= 9 ? element("kbd", {}, number) : "", ...label);
}

function draw() {
  const open = gaps();
  Object.assign(byId("progress"), { max: END, value: END - open.length });
  byId("done").textContent = `${END - open.length} of ${END} ${task.done}`;
  fill("coder", work.coder);
  byId("item").hidden = position === END;
  byId("end").hidden = position < END;
  if (position === END) return drawEnd(open);
  byId("position").textContent = `${position + 1} / ${END}`;
  byId("previous").disabled = position === 0;
  task.drawAnswer(answerTo(current()));
}

function drawEnd(open) {
  byId("end-note").textContent = open.length
    ? `Still open: ${open.length} of ${END}. Press U to go through them.`
    : "Nothing is missing. Export your work, and send the file to whoever asked you.";
  const lines = open.map((item) => {
    const button = element("button", { onclick: () => show(item) }, `${data.itemColumn} ${item}`);
    return element("li", {}, button, ` has no ${task.lacks(answerTo(item))}`);
  });
  byId("gaps").replaceChildren(...lines);
}

function goTo(place) {
  position = Math.min(Math.max(place, 0), END);
  if (position < END) task.drawItem(current());
  change(() => (work.position = position));
  window.scrollTo(0, 0);
}

const show = (item) => goTo(order.indexOf(item));
const step = (by) => goTo(position + by);

// The gaps further on come first, and then the end, which lists those that were skipped.
function showNextGap() {
  const places = gaps().map((item) => order.indexOf(item));
  goTo(places.find((place) => place > position || position === END) ?? END);
}

function startAfresh() {
  if (!confirm("Remove your work on this page from this browser? Export it first if you still need it.")) return;
  change(() => (work = noWork()));
  say("");
  goTo(0);
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.matches("textarea, input:not([type=radio], [type=range])")) {
    if (key === "Escape" || (key === "Enter" && target.matches("input"))) target.blur();
    if (key === "Enter") task.onEnter?.[target.id]?.();
    return;
  }
  if (key === "Enter" && target.matches("button, summary")) return;
  if (key.startsWith("Arrow") && target.type === "range") return;
  const actions = { enter: () => step(1), arrowright: () => step(1), arrowleft: () => step(-1), u: showNextGap };
  if (position < END) {
    Object.assign(actions, task.keys);
    document.querySelectorAll(".choices input").forEach((radio, n) => (actions[n + 1] = () => radio.click()));
  }
  const action = actions[key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

// A control that kept the focus after a click would take Enter, Space and the arrows for itself.
function releaseFocus(clicked) {
  clicked.closest("button, summary, [type=range]")?.blur();
}

function refresh() {
  load();
  draw();
}

function start() {
  byId("coder").oninput = (event) => change(() => (work.coder = event.target.value));
  byId("previous").onclick = byId("back").onclick = () => step(-1);
  byId("next").onclick = () => step(1);
  byId("export").onclick = byId("finish").onclick = exportSheet;
  byId("import").onclick = () => byId("file").click();
  byId("file").onchange = (event) => importSheet(event.target);
  byId("clear").onclick = startAfresh;
  byId("message").onclick = () => say("");
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", (event) => event.detail && releaseFocus(event.target));
  for (const event of ["storage", "pageshow"]) window.addEventListener(event, refresh);
  load();
  goTo(work.position ?? order.indexOf(gaps()[0]));
}
