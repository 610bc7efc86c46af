import { sound } from "./api.js";
import { Player } from "./player.js";
import Regions from "./wavesurfer/regions.esm.js";
import WaveSurfer from "./wavesurfer/wavesurfer.esm.js";

const SHOWN_SECONDS = 10;
const CONTEXT_SECONDS = 1.2;
const MOVED_SECONDS = 0.002;
// A click that slips less than this is still a click.
const DRAG_PIXELS = 12;

// A few seconds of the recording at a time, so that its length does not matter. Times are the recording's.
export class Waveform {
  from = 0;
  to = 0;
  #loading = Promise.resolve();
  #wanted = null;
  // Counts what was asked to sound, so that a sound that arrives late stays silent.
  #sounding = 0;
  #playsOn = false;
  #cut = new Audio();
  #drawing = false;
  #following = false;
  #drawn = new Map();

  constructor(container, strip, { onMove, onAdd, onPick, onShow, onTime }) {
    this.player = new Player((time) => {
      onTime(time);
      this.#follow(time).catch(() => this.stop());
    });
    Object.assign(this, { strip, onShow });
    this.regions = Regions.create();
    this.surfer = WaveSurfer.create({
      container, height: "auto", waveColor: "#7f89b8", progressColor: "#7f89b8", cursorColor: "#4f5bd5",
      cursorWidth: 2, normalize: true, sampleRate: 16000, plugins: [this.regions],
    });
    this.regions.enableDragSelection({ color: "#16a06a44" }, DRAG_PIXELS);
    this.regions.on("region-updated", (region) => {
      const edges = ["start", "end"].map((edge) => [edge, this.from + region[edge]]);
      const moved = edges.filter(([edge, time]) => Math.abs(time - this.#drawn.get(region.id)[edge]) > MOVED_SECONDS);
      if (moved.length) onMove(region.id, Object.fromEntries(moved));
    });
    this.regions.on("region-created", ({ start, end }) => this.#drawing || onAdd(this.from + start, this.from + end));
    this.regions.on("region-clicked", ({ id }) => onPick(id));
    this.surfer.on("finish", () => this.#playsOn && this.#playOn().catch(() => this.stop()));
  }

  get playhead() {
    return this.from + this.surfer.getCurrentTime();
  }

  shows({ start, end }) {
    return start < this.to && this.from < end;
  }

  open(recording, duration) {
    this.stop();
    Object.assign(this, { recording, duration, from: 0, to: 0 });
    this.#wanted = null;
    this.surfer.getWrapper().style.visibility = "hidden";
  }

  // Brings a stretch into view. False if another was asked for meanwhile.
  show(start, end) {
    const wanted = (this.#wanted = {});
    this.#loading = this.#loading.catch(() => {}).then(async () => {
      const inView = this.from <= Math.max(0, start) && Math.min(end, this.duration) <= this.to;
      if (wanted === this.#wanted && !inView) {
        const { recording } = this;
        const length = Math.min(Math.max(SHOWN_SECONDS, end - start), this.duration, 120);
        const from = Math.max(0, Math.min((start + end - length) / 2, this.duration - length));
        const excerpt = await sound(`${recording}/excerpt`, { start: from, end: from + length });
        this.regions.clearRegions();
        await this.surfer.loadBlob(excerpt);
        if (recording !== this.recording) return false;
        Object.assign(this, { from, to: from + length });
        this.surfer.getWrapper().style.visibility = "";
        this.onShow(false);
      }
      return wanted === this.#wanted;
    });
    return this.#loading;
  }

  // The items have the edges of their labels. Under them, a strip shows what the cut takes.
  draw(items, current, silenced) {
    const share = (time) => `${(100 * (Math.min(this.to, Math.max(this.from, time)) - this.from)) / (this.to - this.from)}%`;
    this.strip.replaceChildren(...silenced.filter(([start, end]) => this.shows({ start, end })).map(([start, end]) => {
      const part = document.createElement("i");
      Object.assign(part.style, { left: share(start), right: `calc(100% - ${share(end)})` });
      return part;
    }));
    this.#drawing = true;
    this.regions.clearRegions();
    this.#drawn.clear();
    for (const item of items.filter((item) => this.shows(item))) {
      const { start, end } = item;
      const content = Object.assign(document.createElement("b"), { textContent: item.label });
      content.style.cssText = "padding: 2px 5px; font-size: 12px";
      this.#drawn.set(item.id, { start, end });
      this.regions.addRegion({
        id: item.id, start: start - this.from, end: end - this.from, content, drag: false, minLength: 0.04,
        resize: this.from <= start && end <= this.to,
        color: `color-mix(in srgb, var(--${item.status}) ${item === current ? 34 : 14}%, transparent)`,
      });
    }
    this.#drawing = false;
  }

  async reveal({ start, end }) {
    this.stop();
    if (await this.show(start - CONTEXT_SECONDS, end + CONTEXT_SECONDS)) this.surfer.setTime(start - this.from);
  }

  async seek(time) {
    const place = Math.max(0, Math.min(time, this.duration));
    if (!(await this.show(place - 0.5, place + 0.5))) return;
    this.surfer.setTime(place - this.from);
    this.onShow(true);
  }

  async play({ start, end }) {
    const sounding = this.stop();
    if (!(await this.show(start - CONTEXT_SECONDS, end + CONTEXT_SECONDS)) || sounding !== this.#sounding) return;
    await this.surfer.play(Math.max(0, start - CONTEXT_SECONDS - this.from), end + CONTEXT_SECONDS - this.from);
  }

  async playAsCut({ id }) {
    const sounding = this.stop();
    const preview = await sound(`${this.recording}/as-cut`, { id });
    if (sounding !== this.#sounding) return;
    URL.revokeObjectURL(this.#cut.src);
    this.#cut.src = URL.createObjectURL(preview);
    await this.#cut.play();
  }

  // The cut, from a time in the recording to its end.
  playEdited(time) {
    this.stop();
    return this.player.play(this.recording, time);
  }

  async #follow(time) {
    if (this.#following) return;
    this.#following = true;
    try {
      const isOutside = time < this.from || time >= this.to;
      if (isOutside) await this.show(time, time + SHOWN_SECONDS - 1);
      if (!this.player.isPlaying) return;
      this.surfer.setTime(time - this.from);
      if (isOutside) this.onShow(true);
    } finally {
      this.#following = false;
    }
  }

  get isSounding() {
    return this.#playsOn || this.surfer.isPlaying() || !this.#cut.paused || this.player.isPlaying;
  }

  async playOrStop() {
    const wasPlaying = this.isSounding;
    this.stop();
    this.#playsOn = !wasPlaying;
    if (this.#playsOn) await (this.to - this.playhead < 0.05 ? this.#playOn() : this.surfer.play());
  }

  async #playOn() {
    const [reached, sounding] = [this.to, this.#sounding];
    if (reached >= this.duration - 0.01) return this.stop();
    if (!(await this.show(reached, reached + SHOWN_SECONDS)) || sounding !== this.#sounding) return;
    this.surfer.setTime(reached - this.from);
    this.onShow(true);
    await this.surfer.play();
  }

  stop() {
    this.#playsOn = false;
    this.surfer.pause();
    this.#cut.pause();
    this.player.stop();
    return (this.#sounding += 1);
  }
}
