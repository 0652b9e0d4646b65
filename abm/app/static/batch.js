// A small batch of the compared protocols, with its progress and its summary.

import { errorBox, fill, h, reporting, table } from "./dom.js";

export class Batch {
  constructor(link, protocolsOf, download) {
    Object.assign(this, { link, protocolsOf, download });
    this.runs = h("input", { type: "number", value: 30, min: 1, "aria-label": "Runs" });
    this.start = h("button", { onclick: () => this.run() }, "Run batch");
    this.progress = h("progress");
    this.running = h("span.running", { hidden: true }, this.progress, h("button", { onclick: () => link.cancel("batch") }, "Cancel"));
    this.error = errorBox();
    this.summary = h("div.summary");
    this.element = h("div.batch", {},
      h("div.batch-bar", {}, h("h3", {}, "Batch"), this.runs, "seeds", this.start, this.running),
      this.error,
      this.summary,
    );
    this.explain();
  }

  explain() {
    fill(this.summary, h("p.note", {}, "One run can be luck. A batch repeats the comparison on further seeds, and gives means with intervals."));
  }

  clear() {
    if (this.start.hidden) this.link.cancel("batch");
    this.error.textContent = "";
    this.explain();
  }

  async run() {
    const runs = Number(this.runs.value);
    Object.assign(this.progress, { max: Math.max(1, runs), value: 0 });
    [this.start.hidden, this.running.hidden] = [true, false];
    await reporting(this.error, async () => {
      const onProgress = (done) => (this.progress.value = done);
      const { seeds, columns, rows, notes } = await this.link.ask("batch", { protocols: this.protocolsOf(), runs }, { onProgress });
      const save = h("button.link", { onclick: this.download }, "Download its tables");
      fill(this.summary, table(columns, rows), h("p.note", {}, `${seeds}. ${notes.join(" ")} `, save));
    });
    [this.start.hidden, this.running.hidden] = [false, true];
  }
}
