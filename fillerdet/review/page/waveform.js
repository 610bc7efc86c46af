import { sound } from "./api.js";
import Regions from "./wavesurfer/regions.esm.js";
import WaveSurfer from "./wavesurfer/wavesurfer.esm.js";

const SHOWN_SECONDS = 10;
export const CONTEXT_SECONDS = 1.2;

// A few seconds of the recording at a time, so that its length does not matter. Times are the recording's.
export class Waveform {
  from = 0;
  to = 0;
  #loading = Promise.resolve();
  #wanted = null;
  #cut = new Audio();
  #drawing = false;

  constructor(container, { onMove, onAdd, onPick, onShow }) {
    this.onShow = onShow;
    this.regions = Regions.create();
    this.surfer = WaveSurfer.create({
      container, height: 170, waveColor: "#7f89b8", progressColor: "#7f89b8", cursorColor: "#4f5bd5",
      cursorWidth: 2, normalize: true, sampleRate: 16000, plugins: [this.regions],
    });
    this.regions.enableDragSelection({ color: "#16a06a44" });
    this.regions.on("region-updated", ({ id, start, end }) => onMove(id, this.from + start, this.from + end));
    this.regions.on("region-created", ({ start, end }) => this.#drawing || onAdd(this.from + start, this.from + end));
    this.regions.on("region-clicked", ({ id }) => onPick(id));
  }

  get playhead() {
    return this.from + this.surfer.getCurrentTime();
  }

  open(recording, duration) {
    this.stop();
    Object.assign(this, { recording, duration, from: 0, to: 0 });
  }

  // Brings a stretch into view. False if another was asked for meanwhile.
  show(start, end) {
    const wanted = (this.#wanted = {});
    this.#loading = this.#loading.catch(() => {}).then(async () => {
      const inView = this.from <= Math.max(0, start) && Math.min(end, this.duration) <= this.to;
      if (wanted === this.#wanted && !inView) {
        const length = Math.min(Math.max(SHOWN_SECONDS, end - start), this.duration, 120);
        const from = Math.max(0, Math.min((start + end - length) / 2, this.duration - length));
        const excerpt = await sound(`${this.recording}/excerpt`, from, from + length);
        this.regions.clearRegions();
        await this.surfer.loadBlob(excerpt);
        Object.assign(this, { from, to: from + length });
        this.onShow();
      }
      return wanted === this.#wanted;
    });
    return this.#loading;
  }

  draw(items, current) {
    this.#drawing = true;
    this.regions.clearRegions();
    for (const item of items.filter(({ start, end }) => start < this.to && this.from < end)) {
      const content = Object.assign(document.createElement("b"), { textContent: item.label });
      content.style.cssText = "padding: 2px 5px; font-size: 12px";
      this.regions.addRegion({
        id: item.id, start: item.start - this.from, end: item.end - this.from, content, drag: false, minLength: 0.04,
        resize: this.from <= item.start && item.end <= this.to,
        color: `color-mix(in srgb, var(--${item.status}) ${item === current ? 34 : 14}%, transparent)`,
      });
    }
    this.#drawing = false;
  }

  async seek(time) {
    const place = Math.max(0, Math.min(time, this.duration));
    if (await this.show(place - 0.5, place + 0.5)) this.surfer.setTime(place - this.from);
  }

  async play({ start, end }) {
    this.stop();
    if (!(await this.show(start - CONTEXT_SECONDS, end + CONTEXT_SECONDS))) return;
    await this.surfer.play(Math.max(0, start - CONTEXT_SECONDS - this.from), end + CONTEXT_SECONDS - this.from);
  }

  async playAsCut({ start, end }) {
    this.stop();
    const preview = await sound(`${this.recording}/as-cut`, start, end);
    URL.revokeObjectURL(this.#cut.src);
    this.#cut.src = URL.createObjectURL(preview);
    await this.#cut.play();
  }

  async playOrStop() {
    this.#cut.pause();
    await this.surfer.playPause();
  }

  stop() {
    this.surfer.pause();
    this.#cut.pause();
  }
}
