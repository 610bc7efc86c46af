import { json } from "./api.js";

// One recording's items, as they are on disk. A change shows only once it is saved, and can be undone.
export class Decisions {
  #undoable = [];
  #redoable = [];
  items = new Map();

  constructor(recording, state) {
    this.recording = recording;
    this.#take(state);
  }

  // Each change has an item `before` and `after`. Returns those that were made.
  async change(changes) {
    return this.#remember(await this.#send(changes));
  }

  // Deletes or restores ranges of words. The server says which changes that takes.
  async changeWords(ranges, cut) {
    const { made, state } = await json(`${this.recording}/words`, { ranges, cut });
    this.#take(state);
    this.refused = 0;
    return this.#remember(made);
  }

  #remember(made) {
    if (made.length) {
      this.#undoable.push(made);
      this.#redoable = [];
    }
    return made;
  }

  undo() {
    return this.#reverse(this.#undoable, this.#redoable);
  }

  redo() {
    return this.#reverse(this.#redoable, this.#undoable);
  }

  // Whether another tab has changed anything.
  async refresh() {
    if ((await json(`${this.recording}/revision`)) === this.state.revision) return false;
    this.#take(await json(`${this.recording}/review`));
    return true;
  }

  async #reverse(from, to) {
    const made = await this.#send((from.at(-1) ?? []).map(({ before, after }) => ({ before: after, after: before })));
    from.pop();
    if (made.length) to.push(made);
    return made;
  }

  async #send(changes) {
    this.refused = 0;
    if (!changes.length) return [];
    const { made, state } = await json(`${this.recording}/decisions`, { changes });
    this.#take(state);
    this.refused = changes.length - made.length;
    return made;
  }

  // An item that is as it was stays the same object, so its row is not made again.
  #take(state) {
    const same = (item, known) => (JSON.stringify(item) === JSON.stringify(known) ? known : item);
    this.state = state;
    this.items = new Map(state.items.map((item) => [item.id, same(item, this.items.get(item.id))]));
  }
}
