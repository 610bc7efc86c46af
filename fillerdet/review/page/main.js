import { context, download, json } from "./api.js";
import { Decisions } from "./decisions.js";
import { Transcript } from "./transcript.js";
import { $, clock, isHeldBack, make, showList, showOverview } from "./view.js";
import { Waveform } from "./waveform.js";

const NUDGE_SECONDS = 0.02;
const ADDED_SECONDS = 0.3;
// After a deletion the playhead waits so far before the join, ready to play through it.
const LEAD_SECONDS = 1.5;
const TICK_PIXELS = 6;
const REFRESH_MILLISECONDS = 1500;
// Letters that follow each other so quickly spell a name in a menu.
const TYPING_MILLISECONDS = 1000;

let decisions, currentId;
// Each recording keeps its undo history while another is open.
const recordings = new Map();
let leastCertainFirst = false;
// Counts the recordings opened, so that what arrives late for an earlier one is dropped.
let opening = 0;
let exporting = false;

const current = () => decisions?.items.get(currentId);
const ordered = () =>
  [...(decisions?.items.values() ?? [])].sort((a, b) => (leastCertainFirst && a.confidence - b.confidence) || a.start - b.start);
const nearest = (items, time) => items.reduce((best, item) => (!best || distance(item, time) < distance(best, time) ? item : best), undefined);
const distance = ({ start, end }, time) => Math.max(0, start - time, time - end);

// Shows whatever goes wrong in an action.
const guarded = (action) => async (...values) => {
  const opened = opening;
  try {
    await action(...values);
  } catch (error) {
    // The browser's way to say that another sound took over, or that no key was pressed yet.
    if (["AbortError", "NotAllowedError"].includes(error.name) || opened !== opening) return;
    Object.assign($("error"), { hidden: false, textContent: error.message });
    $("status").textContent = $("status").textContent === "Saving…" ? "Not saved" : "";
    render();
  }
};

// Actions run in turn, so that a quick key acts on what the one before it left.
let queue = Promise.resolve();
let waiting = 0;
const count = (change) => (document.body.ariaBusy = (waiting += change) > 0);
const queued = (action) => (...values) => {
  const opened = opening;
  count(1);
  queue = queue.then(guarded(() => decisions && opened === opening && action(...values))).then(() => count(-1));
};

const wave = new Waveform($("wave"), $("silenced"), {
  onMove: queued((id, edges) => edit(edges, decisions.items.get(id))),
  onAdd: queued(add),
  onPick: queued((id) => {
    currentId = id;
    render();
  }),
  onShow: (followsPlayhead) => {
    // No key may act on an item that is out of sight.
    if (followsPlayhead && !(current() && wave.shows(current()))) {
      currentId = nearest(ordered().filter((item) => wave.shows(item)), wave.playhead)?.id;
    }
    render();
  },
  onTime: (time) => transcript.follow(time, true),
});
const transcript = new Transcript($("transcript"), guarded((time) => wave.playEdited(time)));
const showsText = () => document.body.classList.contains("text");

function render() {
  const items = ordered();
  showList(items, current(), Boolean(decisions));
  showOverview(items, wave);
  wave.draw(items, current(), decisions?.state.silenced ?? []);
  if (!decisions || transcript.isEmpty) return;
  const { struck, duration, secondsRemoved } = decisions.state;
  transcript.mark("struck", struck);
  $("length").textContent = `${clock(duration).slice(0, -3)} becomes ${clock(duration - secondsRemoved).slice(0, -3)}`;
}

function switchView(toText = !showsText()) {
  document.body.classList.toggle("text", toText && !transcript.isEmpty);
  $("play").firstChild.textContent = showsText() ? "Play the cut " : "Play ";
  $("view").firstChild.textContent = showsText() ? "List " : "Transcript ";
}

// Delete cuts the selected words, or restores them if they are all cut.
async function changeWords(ranges, cut = !ranges.every((range) => transcript.isStruck(range))) {
  if (!ranges.length) return;
  wave.stop();
  getSelection().removeAllRanges();
  await saved(decisions.changeWords(ranges, cut));
  const place = Math.max(0, transcript.startOf(ranges[0]) - LEAD_SECONDS);
  if (ranges.length === 1) await wave.seek(place);
}

const selected = () => [transcript.selection()].filter(Boolean);

function play() {
  if (!showsText()) return current() && wave.play(current());
  return wave.isSounding ? wave.stop() : wave.playEdited(wave.playhead);
}

function goToMatch(by) {
  const time = transcript.nextMatch(by);
  if (time === undefined) return undefined;
  wave.stop();
  transcript.follow(time, false);
  return wave.seek(time);
}

async function saved(saving) {
  const own = decisions;
  wave.player.stop(); // What it has fetched is of the cut before this change.
  $("status").textContent = "Saving…";
  const made = await saving;
  if (own !== decisions) return [];
  const { refused } = decisions;
  const textContent = `${refused} had been changed in another tab, and ${refused === 1 ? "was" : "were"} left so.`;
  Object.assign($("error"), { hidden: !refused, textContent });
  $("status").textContent = "Saved";
  render();
  return made;
}

function select(id, play = $("autoplay").checked) {
  currentId = id;
  render();
  const item = current();
  if (item) transcript.follow(item.start, true);
  guarded(async () => {
    if (item && play) await wave.play(item);
    else if (item) await wave.reveal(item);
  })();
}

function step(by) {
  const items = ordered();
  select((current() ? items[items.indexOf(current()) + by] ?? current() : nearest(items, wave.playhead))?.id);
}

async function decide(status, isForced = status === "accepted" && current()?.is_forced) {
  const before = current();
  if (!before) return;
  const isAgain = before.status === status;
  const made = await saved(decisions.change([{ before, after: { ...before, status, is_forced: isForced } }]));
  // What is accepted and still not cut stays selected, with its reason and the offer to cut it anyway.
  if (current() && isHeldBack(current()) && !isAgain) return;
  const items = ordered();
  const at = Math.max(0, items.indexOf(current()));
  const next = [...items.slice(at), ...items.slice(0, at)].find((item) => item.status === "pending");
  if (made.length && next) select(next.id);
}

// Whoever corrects an event has judged it to be one. An edge that they set is final.
async function edit(changes, before = current()) {
  if (!before && !("confidence" in changes)) return;
  const after = { ...before, ...changes, status: "accepted" };
  after.start_is_final ||= "start" in changes;
  after.end_is_final ||= "end" in changes;
  after.start = Math.max(0, Number(after.start.toFixed(3)));
  after.end = Math.min(decisions.state.duration, Number(after.end.toFixed(3)));
  if (after.end - after.start < NUDGE_SECONDS) return render();
  const [made] = await saved(decisions.change([{ before, after }]));
  currentId = made?.after.id ?? currentId;
  render();
}

const nudge = (edge, by) => current() && edit({ [edge]: current()[edge] + by });

function add(start, end) {
  return edit({ start, end, label: decisions.state.choices[0], confidence: 1 }, null);
}

function acceptAbove() {
  const sure = ordered().filter((item) => item.status === "pending" && item.confidence >= $("above").valueAsNumber);
  return saved(decisions.change(sure.map((before) => ({ before, after: { ...before, status: "accepted" } }))));
}

async function revisit(reversal) {
  const [first] = await saved(reversal);
  if (first?.after) return select(first.after.id, false);
  // An added filler has gone again, and the view stays where it was.
  if (first) currentId = nearest(ordered().filter((item) => wave.shows(item)), first.before.start)?.id;
  render();
}

function reorder() {
  $("order").ariaPressed = leastCertainFirst = !leastCertainFirst;
  select(firstUndecided()?.id);
}

const firstUndecided = () => ordered().find((item) => item.status === "pending") ?? ordered()[0];

async function withProgress(activity, recording, work) {
  const opened = opening;
  let working = true;
  const timer = setInterval(guarded(async () => {
    const share = await json(`${recording}/progress`);
    if (working && opened === opening) $("status").textContent = `${activity}… ${Math.round(100 * share)}%`;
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
  const own = decisions;
  const posted = { revision: own.state.revision, kind: $("format").value };
  exporting = true;
  $("error").hidden = true;
  try {
    const { key, lines } = await withProgress("Exporting", own.recording, json(`${own.recording}/export`, posted));
    download(`download?key=${key}`);
    if (own !== decisions) return;
    $("status").textContent = lines.pop();
    $("account").textContent = lines.join("\n");
  } finally {
    exporting = false;
  }
}

// What only sounds or shows must not hold up the keys after it.
const meanwhile = (action) => (...values) => void guarded(action)(...values);

const KEYS = {
  arrowdown: () => step(1),
  j: () => step(1),
  arrowup: () => step(-1),
  k: () => step(-1),
  arrowleft: (far) => wave.seek(wave.playhead - (far ? 5 : 0.1)),
  arrowright: (far) => wave.seek(wave.playhead + (far ? 5 : 0.1)),
  " ": meanwhile(play),
  c: meanwhile(() => current() && wave.playAsCut(current())),
  p: meanwhile(() => wave.playOrStop()),
  a: () => decide("accepted"),
  x: () => decide("rejected"),
  f: () => current()?.outcome.canForce && decide("accepted", true),
  "[": () => nudge("start", -NUDGE_SECONDS),
  "]": () => nudge("start", NUDGE_SECONDS),
  ",": () => nudge("end", -NUDGE_SECONDS),
  ".": () => nudge("end", NUDGE_SECONDS),
  n: () => add(wave.playhead, wave.playhead + ADDED_SECONDS),
  z: (shifted) => revisit(shifted ? decisions.redo() : decisions.undo()),
  y: () => revisit(decisions.redo()),
  b: acceptAbove,
  s: reorder,
  t: () => switchView(),
  delete: () => changeWords(selected()),
  backspace: () => changeWords(selected()),
  cut: () => changeWords(selected(), true),
  r: () => changeWords(selected(), false),
  "cut-found": () => changeWords(transcript.matches, true),
  "restore-found": () => changeWords(transcript.matches, false),
  e: meanwhile(() => exporting || exportChosen()),
};

function actionFor(key) {
  const label = /^[1-9]$/.test(key) && decisions?.state.choices[key - 1];
  return label ? () => edit({ label }) : KEYS[key];
}

let typedAt = -Infinity;

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (target === $("search")) {
    if (event.key === "Enter") guarded(goToMatch)(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") target.blur();
    return;
  }
  if (event.key === "/" && !transcript.isEmpty && !target.matches("input, select")) {
    event.preventDefault();
    switchView(true);
    $("search").select();
    return;
  }
  const acceptsAbove = target === $("above") && ["b", "enter"].includes(event.key.toLowerCase());
  const key = acceptsAbove ? "b" : event.key.toLowerCase();
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !"zy[]".includes(key);
  const exportsChoice = target === $("format") && key === "e" && event.timeStamp - typedAt > TYPING_MILLISECONDS;
  if (target === $("format") && key.length === 1 && !exportsChoice) typedAt = event.timeStamp;
  const isForField = target.matches("input[type=number], select") || (key === " " && target.matches("input, button"));
  if (acceptsAbove || exportsChoice || (["escape", "enter"].includes(key) && target.matches("input, select"))) target.blur();
  if (isShortcut || (isForField && !acceptsAbove && !exportsChoice) || !actionFor(key)) return;
  event.preventDefault();
  queued(actionFor(key))(event.shiftKey);
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const row = event.target.closest("li");
  // After a click with the mouse, the keys should work again.
  if (event.detail) event.target.closest("button, input[type=checkbox]")?.blur();
  if (button) queued(button.value ? () => edit({ label: button.value }) : KEYS[button.dataset.key])();
  else if (row) queued(select)(row.dataset.id);
  else if (event.target.closest("#overview")) queued(goTo)(event.clientX);
});

$("search").addEventListener("input", ({ target }) => transcript.search(target.value));

function goTo(x) {
  const { left, width } = $("overview").getBoundingClientRect();
  const { duration } = decisions.state;
  const time = ((x - left) / width) * duration;
  const item = nearest(ordered(), time);
  return item && distance(item, time) <= (TICK_PIXELS / width) * duration ? select(item.id) : wave.seek(time);
}

// A menu that is typed into keeps the keys, or the rest of the word would decide things.
for (const menu of document.querySelectorAll("select")) {
  let isTyped = false;
  menu.addEventListener("keydown", () => (isTyped = true));
  menu.addEventListener("pointerdown", () => (isTyped = false));
  menu.addEventListener("change", () => isTyped || menu.blur());
}

// Muting and timelines cut a little differently, so the plan that shows follows the menu.
$("format").addEventListener("change", () => {
  context.kind = $("format").value;
  queued(async () => {
    wave.player.stop();
    await decisions.reload();
    render();
  })();
});

const refresh = queued(async () => (await decisions.refresh()) && render());
setInterval(() => waiting || exporting || document.hidden || refresh(), REFRESH_MILLISECONDS);
window.addEventListener("focus", () => waiting || exporting || refresh());
window.addEventListener("beforeunload", (event) => $("status").textContent === "Saving…" && event.preventDefault());
$("recording").addEventListener("change", () => queue.then(() => openRecording($("recording").selectedIndex)));

function openRecording(recording) {
  opening += 1;
  decisions = currentId = undefined;
  $("error").hidden = true;
  $("account").textContent = "";
  $("labels").replaceChildren();
  wave.open(recording, 0);
  transcript.open([]);
  switchView(false);
  render();
  return guarded(async (opened) => {
    const state = await withProgress("Finding fillers", recording, json(`${recording}/review`));
    const paragraphs = await json(`${recording}/transcript`);
    if (opened !== opening) return;
    decisions = recordings.get(recording) ?? new Decisions(recording);
    recordings.set(recording, decisions);
    decisions.take(state);
    transcript.open(paragraphs);
    $("view").hidden = $("captions").hidden = $("captions").disabled = transcript.isEmpty;
    switchView(true);
    $("labels").replaceChildren(...state.choices.map((label, index) => {
      const button = make("button", `${label} `, { value: label });
      if (index < 9) button.append(make("kbd", index + 1));
      return button;
    }));
    $("above").value = $("strict").textContent = state.cutThreshold;
    wave.open(recording, state.duration);
    currentId = showsText() ? undefined : firstUndecided()?.id;
    render();
    await (current() && !showsText() ? wave.reveal(current()) : wave.seek(0));
    if (opened === opening) $("status").textContent = "Saved";
  })(opening);
}

guarded(async () => {
  const { recordings: names, cuts, captions, formats } = await json("recordings");
  const options = (titles) => Object.entries(titles).map(([value, title]) => make("option", title, { value }));
  $("recording").append(...names.map((name) => make("option", name)));
  $("cuts").append(...options(cuts));
  $("captions").append(...options(captions));
  $("formats").append(...options(formats));
  await openRecording(0);
})();
