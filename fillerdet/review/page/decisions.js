import { json } from "./api.js";
import { History } from "./history.js";

// One recording's items, as they are on disk.
export class Decisions extends History {
  items = new Map();

  constructor(recording) {
    super(`${recording}/decisions`, (state) => this.take(state));
    this.recording = recording;
  }

  // Deletes or restores ranges of words.
  changeWords(ranges, cut) {
    return this.post(`${this.recording}/words`, { ranges, cut });
  }

  // Whether another tab has changed anything.
  async refresh() {
    if ((await json(`${this.recording}/revision`)) === this.state.revision) return false;
    await this.reload();
    return true;
  }

  async reload() {
    this.take(await json(`${this.recording}/review`));
  }

  // An item that is as it was stays the same object, so its row is not made again.
  take(state) {
    const same = (item, known) => (JSON.stringify(item) === JSON.stringify(known) ? known : item);
    this.state = state;
    this.items = new Map(state.items.map((item) => [item.id, same(item, this.items.get(item.id))]));
  }
}
