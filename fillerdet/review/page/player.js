import { json } from "./api.js";

const AHEAD_SECONDS = 4;
const TICK_MILLISECONDS = 60;

// Plays the cut from any time on. The server renders it in parts, which are scheduled with no gap between them.
export class Player {
  #context;
  #run;

  // `onTime` gets the time in the recording that is being heard.
  constructor(onTime) {
    this.onTime = onTime;
  }

  get isPlaying() {
    return Boolean(this.#run);
  }

  stop() {
    for (const { source } of this.#run?.parts ?? []) source.stop();
    this.#run = undefined;
  }

  async play(recording, start) {
    this.stop();
    const context = (this.#context ??= new AudioContext({ sampleRate: 16000 }));
    const run = (this.#run = { parts: [] });
    let [next, until] = [start, 0];
    try {
      while (run === this.#run && (next !== undefined || context.currentTime < until)) {
        if (next !== undefined && until - context.currentTime < AHEAD_SECONDS) {
          const { kept, end, wav } = await json(`${recording}/edited?start=${next}`);
          next = kept.length ? end : undefined;
          if (!kept.length) continue;
          const buffer = await context.decodeAudioData(Uint8Array.from(atob(wav), (byte) => byte.charCodeAt(0)).buffer);
          if (run !== this.#run) return;
          const source = new AudioBufferSourceNode(context, { buffer });
          const at = Math.max(until, context.currentTime);
          source.connect(context.destination);
          source.start(at);
          run.parts = [...run.parts.filter((part) => part.until > context.currentTime), { source, kept, at, until: (until = at + buffer.duration) }];
        }
        const part = run.parts.findLast(({ at }) => at <= context.currentTime);
        if (part) this.onTime(timeIn(part.kept, context.currentTime - part.at));
        await new Promise((wake) => setTimeout(wake, TICK_MILLISECONDS));
      }
    } finally {
      if (run === this.#run) this.stop();
    }
  }
}

function timeIn(kept, played) {
  for (const [start, end] of kept) {
    if (played < end - start) return start + played;
    played -= end - start;
  }
  return kept.at(-1)[1];
}
