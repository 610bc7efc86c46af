import { context, json } from "./api.js";
import { History } from "./history.js";
import { $ } from "./view.js";

const SCALE = [-3, -2, -1, 0, 1, 2, 3];
// A rating counts once so much has been played. A second click or key before that was meant for the last chunk.
const HEARD_SECONDS = 0.5;
const history = new History("decisions", show);
let chunk = null;
let busy = false;
context.tab = Math.random();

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

// A key that is pressed while the model learns is dropped.
async function save(action) {
  if (busy) return;
  document.body.ariaBusy = busy = true;
  try {
    await action();
    const textContent = "That chunk had been changed in another tab, and was left so.";
    Object.assign($("error"), { textContent, hidden: !history.refused });
  } catch (error) {
    Object.assign($("error"), { textContent: error.message, hidden: false });
  }
  document.body.ariaBusy = busy = false;
}

const decide = (rating) => chunk && save(() => history.change([{ before: null, after: { id: `${chunk.number}`, rating } }]));

function rate(rating) {
  const { played, paused } = $("player");
  if (played.length && played.end(played.length - 1) >= Math.min(HEARD_SECONDS, chunk?.end - chunk?.start)) return decide(rating);
  if (chunk && paused) play();
}

const KEYS = {
  ...Object.fromEntries(SCALE.map((rating, index) => [String(index + 1), () => rate(rating)])),
  Enter: () => chunk && rate(Math.round(chunk.suggestion)),
  " ": play,
  s: () => decide(null),
  z: () => save(() => history.undo()),
  y: () => save(() => history.redo()),
};

$("player").ontimeupdate = $("player").onemptied = () => ($("played").value = $("player").currentTime / $("player").duration || 0);
$("scale").innerHTML = SCALE.map((rating, index) => `<button data-key="${index + 1}"><b>${rating}</b><kbd>${index + 1}</kbd></button>`).join("");
for (const button of document.querySelectorAll("[data-key]")) {
  button.onclick = ({ detail: clicks }) => {
    button.blur();
    if (clicks < 2) KEYS[button.dataset.key]();
  };
}
document.onkeydown = (event) => {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!action || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("button") && ["Enter", " "].includes(event.key)) return;
  event.preventDefault();
  action();
};
save(async () => show(await json("state")));
