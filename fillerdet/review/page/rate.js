import { json } from "./api.js";

const $ = (id) => document.getElementById(id);
const SCALE = [-3, -2, -1, 0, 1, 2, 3];
const rated = [];
let chunk = null;
let busy = false;

const clock = (seconds) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;

function play() {
  $("player").currentTime = 0;
  $("player").play().catch(() => {}); // A browser plays nothing before the first key.
}

function show(state) {
  chunk = state.chunk;
  $("status").textContent = `${state.rated} of ${state.chunks} chunks rated, all saved`;
  $("current").textContent = chunk ? [chunk.name, chunk.speaker].filter(Boolean).join(" · ") : "No chunk is left";
  $("details").textContent = chunk ? `${clock(chunk.start)} to ${clock(chunk.end)}` : "";
  $("suggestion").textContent = chunk ? `Agree with ${Math.round(chunk.suggestion)}` : "Agree";
  SCALE.forEach((rating, index) => $("scale").children[index].setAttribute("aria-pressed", Math.round(chunk?.suggestion) === rating));
  $("verdict").textContent = state.enough ? "More ratings have stopped helping" : "More ratings still help";
  $("learning").textContent = [
    state.error === null ? "The suggestions are the starting model's, until it has a few of your ratings." : `On ratings held out from it, the model is off by ${state.error.toFixed(2)}.`,
    state.change === null ? "" : `Your last ten moved its suggestions by ${state.change.toFixed(2)}.`,
  ].join(" ");
  if (!chunk) return $("player").pause();
  $("player").src = `sound?number=${chunk.number}`;
  play();
}

// A key pressed while the model learns would rate a chunk that nobody has heard.
async function send(route, posted, onSaved = () => {}) {
  if (busy) return;
  busy = true;
  try {
    const state = await json(route, posted);
    onSaved();
    show(state);
    $("error").hidden = true;
  } catch (error) {
    Object.assign($("error"), { textContent: error.message, hidden: false });
  }
  busy = false;
}

const rate = (rating) => chunk && send("rate", { number: chunk.number, rating }, () => rated.push(chunk.number));

const KEYS = {
  ...Object.fromEntries(SCALE.map((rating, index) => [String(index + 1), () => rate(rating)])),
  Enter: () => chunk && rate(Math.round(chunk.suggestion)),
  " ": play,
  s: () => chunk && send("skip", { number: chunk.number }),
  z: () => rated.length && send("rate", { number: rated.at(-1), rating: null }, () => rated.pop()),
};

$("scale").innerHTML = SCALE.map((rating, index) => `<button data-key="${index + 1}"><b>${rating}</b><kbd>${index + 1}</kbd></button>`).join("");
for (const button of document.querySelectorAll("[data-key]")) {
  button.onclick = () => {
    button.blur();
    KEYS[button.dataset.key]();
  };
}
document.onkeydown = (event) => {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!action || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("button") && ["Enter", " "].includes(event.key)) return;
  event.preventDefault();
  action();
};
send("state");
