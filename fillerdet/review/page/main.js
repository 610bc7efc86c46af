import { download, json } from "./api.js";
import { Decisions } from "./decisions.js";
import { $, make, showList, showOverview } from "./view.js";
import { CONTEXT_SECONDS, Waveform } from "./waveform.js";

const NUDGE_SECONDS = 0.02;
const ADDED_SECONDS = 0.3;

let decisions, review, currentId;
let leastCertainFirst = false;

const current = () => decisions.items.get(currentId);
const ordered = () =>
  [...decisions.items.values()].sort((a, b) => (leastCertainFirst && a.confidence - b.confidence) || a.start - b.start);

// Shows whatever goes wrong in an action.
const guarded = (action) => async (...values) => {
  try {
    await action(...values);
  } catch (error) {
    // The browser's way to say that another sound took over, or that no key was pressed yet.
    if (["AbortError", "NotAllowedError"].includes(error.name)) return;
    Object.assign($("error"), { hidden: false, textContent: error.message });
    $("status").textContent = decisions?.unsaved ? "Not saved" : "";
  }
};

const wave = new Waveform($("wave"), {
  onMove: guarded((id, start, end) => {
    currentId = id;
    return edit({ start, end });
  }),
  onAdd: guarded(add),
  onPick: (id) => {
    currentId = id;
    render();
  },
  onShow: () => decisions && render(),
});

function render() {
  const items = ordered();
  showList(items, current());
  showOverview(items, wave);
  wave.draw(items, current());
}

async function save() {
  render();
  $("status").textContent = "Saving…";
  await decisions.save();
  $("error").hidden = true;
  if (!decisions.unsaved) $("status").textContent = "Saved";
}

async function select(id, play = $("autoplay").checked) {
  currentId = id;
  render();
  const item = current();
  if (item && play) await wave.play(item);
  else if (item && (await wave.show(item.start - CONTEXT_SECONDS, item.end + CONTEXT_SECONDS))) await wave.seek(item.start);
}

function step(by) {
  const items = ordered();
  return select((items[items.indexOf(current()) + by] ?? current())?.id);
}

function decide(status) {
  if (!current()) return;
  decisions.change([{ ...current(), status }]);
  const items = ordered();
  const at = items.indexOf(current());
  const next = [...items.slice(at), ...items.slice(0, at)].find((item) => item.status === "pending");
  return Promise.all([save(), next && select(next.id)]);
}

// Whoever corrects an event has judged it to be one.
function edit(changes, item = current()) {
  if (!item) return;
  const changed = { ...item, ...changes, status: "accepted" };
  changed.start = Math.max(0, Number(changed.start.toFixed(3)));
  changed.end = Math.min(review.duration, Number(changed.end.toFixed(3)));
  if (changed.end - changed.start < NUDGE_SECONDS) return render();
  decisions.change([changed]);
  currentId = changed.id;
  return save();
}

function add(start, end) {
  return edit({}, { id: crypto.randomUUID(), start, end, label: review.choices[0], confidence: 1 });
}

function acceptAbove() {
  const sure = ordered().filter((item) => item.status === "pending" && item.confidence >= $("above").valueAsNumber);
  decisions.change(sure.map((item) => ({ ...item, status: "accepted" })));
  return save();
}

function reorder() {
  $("order").ariaPressed = leastCertainFirst = !leastCertainFirst;
  return select(firstUndecided()?.id);
}

const firstUndecided = () => ordered().find((item) => item.status === "pending") ?? ordered()[0];

async function withProgress(activity, recording, work) {
  let working = true;
  const timer = setInterval(guarded(async () => {
    const share = await json(`${recording}/progress`);
    if (working) $("status").textContent = `${activity}… ${Math.round(100 * share)}%`;
  }), 400);
  $("status").textContent = `${activity}…`;
  try {
    return await work;
  } finally {
    working = false;
    clearInterval(timer);
  }
}

async function exportChosen() {
  await save();
  const { recording } = decisions;
  const [kind, mode, suffix] = $("format").value.split(":");
  if (kind !== "cut") return download(`${recording}/export?format=${kind}`);
  const lines = await withProgress("Cutting", recording, json(`${recording}/cut`, { mode, suffix }));
  $("status").textContent = lines.pop();
  $("account").textContent = lines.join("\n");
  download(`${recording}/cut`);
}

const KEYS = {
  arrowdown: () => step(1),
  j: () => step(1),
  arrowup: () => step(-1),
  k: () => step(-1),
  arrowleft: (far) => wave.seek(wave.playhead - (far ? 5 : 0.1)),
  arrowright: (far) => wave.seek(wave.playhead + (far ? 5 : 0.1)),
  " ": () => current() && wave.play(current()),
  c: () => current() && wave.playAsCut(current()),
  p: () => wave.playOrStop(),
  a: () => decide("accepted"),
  x: () => decide("rejected"),
  "[": () => edit({ start: current()?.start - NUDGE_SECONDS }),
  "]": () => edit({ start: current()?.start + NUDGE_SECONDS }),
  ",": () => edit({ end: current()?.end - NUDGE_SECONDS }),
  ".": () => edit({ end: current()?.end + NUDGE_SECONDS }),
  n: () => add(wave.playhead, wave.playhead + ADDED_SECONDS),
  z: () => Promise.all([select(decisions.undo() ?? currentId, false), save()]),
  b: acceptAbove,
  s: reorder,
  e: exportChosen,
};

function actionFor(key) {
  const label = /^[1-9]$/.test(key) && review.choices[key - 1];
  return label ? () => edit({ label }) : KEYS[key];
}

document.addEventListener("keydown", guarded((event) => {
  const key = event.key.toLowerCase();
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !"z[]".includes(key);
  const isForField = event.target.matches("input[type=number], select") || (key === " " && event.target.matches("input, button"));
  if (["escape", "enter"].includes(key) && event.target.matches("input")) event.target.blur();
  if (!decisions || isShortcut || isForField || !actionFor(key)) return;
  event.preventDefault();
  return actionFor(key)(event.shiftKey);
}));

document.addEventListener("click", guarded((event) => {
  if (!decisions) return;
  const button = event.target.closest("button");
  const row = event.target.closest("li");
  // After a click with the mouse, the keys should work again.
  if (event.detail) event.target.closest("button, input[type=checkbox]")?.blur();
  if (button) return button.value ? edit({ label: button.value }) : KEYS[button.dataset.key]();
  if (row) return select(row.dataset.id);
  if (event.target.closest("#overview")) {
    const { left, width } = $("overview").getBoundingClientRect();
    return wave.seek(((event.clientX - left) / width) * review.duration);
  }
}));

window.addEventListener("beforeunload", (event) => decisions?.unsaved && event.preventDefault());
$("format").addEventListener("change", () => $("format").blur());
$("recording").addEventListener("change", guarded(() => openRecording($("recording").selectedIndex)));

async function openRecording(recording) {
  $("recording").blur();
  await decisions?.save();
  decisions = undefined;
  $("list").replaceChildren();
  const opened = await withProgress("Finding fillers", recording, json(`${recording}/review`));
  if (recording !== $("recording").selectedIndex) return;
  review = opened;
  decisions = new Decisions(recording, review.items);
  $("labels").replaceChildren(...review.choices.map((label, index) => {
    const button = make("button", `${label} `, { value: label });
    if (index < 9) button.append(make("kbd", index + 1));
    return button;
  }));
  $("above").value = $("strict").textContent = review.cutThreshold;
  wave.open(recording, review.duration);
  await (firstUndecided() ? select(firstUndecided().id, false) : wave.seek(0));
  await save();
}

guarded(async () => {
  const { recordings, formats } = await json("recordings");
  $("recording").append(...recordings.map((name) => make("option", name)));
  $("formats").append(...formats.map((name) => make("option", name)));
  await openRecording(0);
})();
