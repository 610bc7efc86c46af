import { $, clock, make } from "./view.js";

const plain = (text) => text.toLowerCase().normalize("NFKD").replace(/[^\p{L}\p{N}]/gu, "");

// The words as text that can be selected. Each is known by its number, and a range is [first, stop].
export class Transcript {
  #words = [];
  #spans = [];
  #marked = new Map();
  #byTime = [];
  #playing;
  matches = [];
  #match = -1;

  constructor(container, onPick) {
    this.container = container;
    container.addEventListener("click", ({ target }) => {
      if (target.dataset.word && getSelection().isCollapsed) onPick(this.#words[target.dataset.word].start);
    });
  }

  get isEmpty() {
    return !this.#words.length;
  }

  open(paragraphs) {
    [this.#words, this.#spans, this.#marked, this.matches] = [[], [], new Map(), []];
    this.container.replaceChildren(...paragraphs.map(({ speaker, words }) => {
      const paragraph = make("p");
      paragraph.append(make("small", [clock(words[0][0]).slice(0, -3), speaker].filter(Boolean).join(" ")));
      for (const [start, end, text] of words) {
        const span = make("span", text);
        span.dataset.word = this.#spans.push(span) - 1;
        this.#words.push({ start, end, plain: plain(text) });
        paragraph.append(span, " ");
      }
      return paragraph;
    }));
    this.#byTime = [...this.#words.keys()].sort((a, b) => this.#words[a].start - this.#words[b].start);
    this.search($("search").value = "");
  }

  // Touches only the words that change, so that an hour's transcript stays quick.
  mark(name, ranges) {
    const [old, now] = [this.#marked.get(name) ?? new Set(), new Set()];
    for (const [first, stop] of ranges) for (let at = first; at < Math.min(stop, this.#spans.length); at++) now.add(at);
    for (const at of old) if (!now.has(at)) this.#spans[at].classList.remove(name);
    for (const at of now) if (!old.has(at)) this.#spans[at].classList.add(name);
    this.#marked.set(name, now);
  }

  isStruck([first, stop]) {
    return this.#spans.slice(first, stop).every((span) => span.classList.contains("struck"));
  }

  // The words of which any letter is selected.
  selection() {
    if (getSelection().isCollapsed) return undefined;
    const range = getSelection().getRangeAt(0);
    if (!range.intersectsNode(this.container)) return undefined;
    const first = firstWhere(this.#spans.length, (at) => range.comparePoint(this.#spans[at].firstChild, this.#spans[at].firstChild.length - 1) >= 0);
    const stop = firstWhere(this.#spans.length, (at) => range.comparePoint(this.#spans[at].firstChild, 1) > 0);
    return first < stop ? [first, stop] : undefined;
  }

  startOf([first]) {
    return this.#words[first].start;
  }

  // Marks the word that is spoken at a time.
  follow(time, scrolls) {
    const at = this.#byTime[firstWhere(this.#byTime.length, (nth) => this.#words[this.#byTime[nth]].start > time + 0.02) - 1];
    if (at === this.#playing) return;
    this.#playing = at;
    this.mark("playing", at === undefined ? [] : [[at, at + 1]]);
    if (scrolls && getSelection().isCollapsed) this.#spans[at]?.scrollIntoView({ block: "nearest" });
  }

  // Whole words, in any case and with any punctuation. What is cut between them does not break a phrase.
  search(phrase) {
    const wanted = phrase.split(/\s+/).map(plain).filter(Boolean);
    const struck = this.#marked.get("struck") ?? new Set();
    this.matches = [];
    for (let first = 0; wanted.length && first < this.#words.length; first++) {
      let [at, found] = [first, 0];
      for (; at < this.#words.length && found < wanted.length; at++) {
        if (this.#words[at].plain === wanted[found]) found++;
        else if (!found || !struck.has(at)) break;
      }
      if (found < wanted.length) continue;
      this.matches.push([first, at]);
      first = at - 1;
    }
    this.mark("found", this.matches);
    this.#match = -1;
    $("matches").textContent = wanted.length ? `${this.matches.length} found` : "";
    $("cut-found").hidden = $("restore-found").hidden = !this.matches.length;
  }

  // Goes to the next match, or the one before. Returns its time.
  nextMatch(by) {
    if (!this.matches.length) return undefined;
    this.#match = (Math.max(this.#match, by < 0 ? 0 : -1) + by + this.matches.length) % this.matches.length;
    $("matches").textContent = `${this.#match + 1} of ${this.matches.length}`;
    this.#spans[this.matches[this.#match][0]].scrollIntoView({ block: "center" });
    return this.startOf(this.matches[this.#match]);
  }
}

function firstWhere(length, holds) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = holds(middle) ? [low, middle] : [middle + 1, high];
  }
  return low;
}
