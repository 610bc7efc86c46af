import { json } from "./api.js";

// How both pages save. A change has an item `before` and `after`. It shows only once it is saved, and can be undone.
// The server refuses a change whose item is no longer as it was `before`, so no tab overwrites another's work.
export class History {
  #undoable = [];
  #redoable = [];
  refused = 0;

  // `onState` gets the server's state after each change.
  constructor(path, onState) {
    Object.assign(this, { path, onState });
  }

  // Returns the changes that were made.
  async change(changes) {
    this.refused = 0;
    return changes.length ? this.post(this.path, { changes }) : [];
  }

  // For an action whose changes the server works out.
  async post(path, posted) {
    const made = await this.#send(path, posted);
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

  async #reverse(from, to) {
    this.refused = 0;
    if (!from.length) return [];
    const made = await this.#send(this.path, { changes: from.at(-1).map(({ before, after }) => ({ before: after, after: before })) });
    from.pop();
    if (made.length) to.push(made);
    return made;
  }

  async #send(path, posted) {
    const { made, refused, state } = await json(path, posted);
    this.refused = refused;
    this.onState(state);
    return made;
  }
}
