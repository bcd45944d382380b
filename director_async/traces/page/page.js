// The controls and the list of records. Text from the trace is only ever set as textContent.

const LINE = 20;
const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const canvas = element("chart"), list = element("list");
const chart = new Chart(canvas, data);
const everything = data.records.map((_, n) => n);
let listed = everything;

function describe(record) {
  const [line, t, place, text, due] = data.records[record];
  const late = due === null || due === t ? "" : `  [due at ${milliseconds(due)}]`;
  return `${String(line).padStart(6)} ${(t?.toFixed(3) ?? "").padStart(11)}  ${place.padEnd(14)} ${text}${late}`;
}

// Only the rows in view exist, so that a long trace scrolls as fast as a short one.
function drawList() {
  element("spacer").style.height = `${listed.length * LINE}px`;
  const first = Math.floor(list.scrollTop / LINE);
  const rows = listed.slice(first, first + Math.ceil(list.clientHeight / LINE) + 1).map((record, n) => {
    const row = document.createElement("div");
    row.className = "record";
    row.classList.toggle("selected", record === chart.selected);
    row.classList.toggle("failed", record === data.failure?.record);
    row.style.top = `${(first + n) * LINE}px`;
    row.textContent = describe(record);
    row.onclick = () => select(record);
    return row;
  });
  element("spacer").replaceChildren(...rows);
  const skipped = data.skipped ? `; the first ${data.skipped.toLocaleString("en")} are left out` : "";
  element("count").textContent =
    `${listed.length.toLocaleString("en")} of ${everything.length.toLocaleString("en")} records${skipped}`;
}

function scrollList(record) {
  const top = rank(listed, record) * LINE;
  if (top < list.scrollTop || top + LINE > list.scrollTop + list.clientHeight) {
    list.scrollTop = top - list.clientHeight / 2;
  }
}

function select(record) {
  chart.selected = record;
  chart.reveal(record);
  scrollList(record);
  draw();
}

function draw() {
  chart.draw();
  drawList();
}

function on(target, event, change) {
  target.addEventListener(event, (details) => {
    change(details);
    draw();
  });
}

function showFailure({ record, message, handler, story }) {
  const when = (n) => data.times ? `at ${milliseconds(data.times[n])}` : `on line ${data.records[n][0]}`;
  element("failure").hidden = false;
  element("message").textContent = `Failed ${when(record)}${handler ? ` in ${handler}` : ""}: ${message}`;
  element("message").onclick = () => select(record);
  element("story").replaceChildren(...story.map((step) => {
    const item = document.createElement("li");
    item.textContent = `${when(step.record)}: ${step.text}`;
    item.onclick = () => select(step.record);
    return item;
  }));
}

on(element("filter"), "input", ({ target }) => {
  const wanted = target.value.toLowerCase();
  chart.matches = wanted
    ? data.records.map(([, , place, text]) => `${place} ${text}`.toLowerCase().includes(wanted))
    : null;
  listed = wanted ? everything.filter((record) => chart.matches[record]) : everything;
  list.scrollTop = 0;
});
on(element("zoom-in"), "click", () => chart.zoom(2));
on(element("zoom-out"), "click", () => chart.zoom(0.5));
on(element("fit"), "click", () => chart.fit());
on(element("true-time"), "change", ({ target }) => {
  element("axis-note").hidden = target.checked;
  chart.useTrueTime(target.checked);
  chart.fit();
});
on(canvas, "wheel", (wheel) => {
  wheel.preventDefault();
  chart.left += wheel.deltaX / chart.scale;
  chart.zoom(2 ** (-wheel.deltaY / 300), wheel.offsetX);
});
on(window, "resize", () => {});
list.onscroll = drawList;

let dragged = 0;
canvas.onpointerdown = ({ pointerId }) => {
  dragged = 0;
  canvas.setPointerCapture(pointerId);
};
canvas.onpointermove = ({ buttons, movementX, offsetX, offsetY }) => {
  if (buttons) {
    dragged += Math.abs(movementX);
    chart.left -= movementX / chart.scale;
    chart.draw();
  } else {
    const item = chart.itemAt(offsetX, offsetY);
    canvas.title = item ? describe(item.first).trim().replace(/ +/g, " ") : "";
  }
};
canvas.onclick = ({ offsetX, offsetY }) => {
  const item = dragged < 4 && chart.itemAt(offsetX, offsetY);
  if (item) select(item.first);
};

element("true-time").disabled = !data.times;
chart.fit();
if (chart.scale < 0.85) chart.scale = 1; // Labels would not fit, so show a part.
if (data.failure) {
  showFailure(data.failure);
  chart.reveal(data.failure.record, 0.85);
}
draw();
if (data.failure) {
  scrollList(data.failure.record);
  drawList();
}
