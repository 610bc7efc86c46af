import { json } from "./api.js";

// One recording's events. Each change is sent at once, in order, and can be undone.
export class Decisions {
  #history = [];
  #unsent = new Set();
  #sending = Promise.resolve();

  constructor(recording, items) {
    this.recording = recording;
    this.items = new Map(items.map((item) => [item.id, item]));
  }

  get unsaved() {
    return this.#unsent.size > 0;
  }

  change(items) {
    if (items.length) this.#history.push(items.map(({ id }) => [id, this.items.get(id)]));
    this.#apply(items.map((item) => [item.id, item]));
  }

  // Returns the id of the first event that it restored.
  undo() {
    const earlier = this.#history.pop() ?? [];
    this.#apply(earlier);
    return earlier[0]?.[0];
  }

  // What a failed request held goes again with the next.
  save() {
    this.#sending = this.#sending.catch(() => {}).then(async () => {
      const sent = [...this.#unsent].map((id) => [id, this.items.get(id)]);
      if (!sent.length) return;
      await json(`${this.recording}/decisions`, {
        items: sent.map(([, item]) => item).filter(Boolean),
        removed: sent.filter(([, item]) => !item).map(([id]) => id),
      });
      for (const [id, item] of sent) if (this.items.get(id) === item) this.#unsent.delete(id);
    });
    return this.#sending;
  }

  #apply(entries) {
    for (const [id, item] of entries) {
      if (item) this.items.set(id, item);
      else this.items.delete(id);
      this.#unsent.add(id);
    }
  }
}
