// The Compare view: two to four protocols on the same people.

import { Batch } from "./batch.js";
import { comparedFigure } from "./curves.js";
import { errorBox, fill, h, reporting } from "./dom.js";
import { mapFigure } from "./map.js";
import { Panel, frameAt } from "./panel.js";
import { Player } from "./player.js";
import { transport } from "./transport.js";

const MOST = 4;
const CURVES = [
  comparedFigure("agreement_reported", "agreement", "Reported agreement", "The common measure, which the common stopping rule reads.", true),
  comparedFigure("preservation", "preservation", "Preservation",
    "How much of their first opinions members have kept. A protocol that fails moves nobody, so read it beside agreement."),
];

export class Compare {
  /** `busy` shows that a call is under way. `onChoice` is called when other protocols are chosen. */
  constructor(link, busy, onChoice, download) {
    const player = (this.player = new Player(link));
    Object.assign(this, { link, busy, onChoice, chosen: ["cmhp", "louvain", "hflts"], maps: [], stories: [] });
    this.choices = h("div.chips", { role: "group", "aria-label": "Protocols to compare" });
    this.error = errorBox();
    this.columns = h("div.columns");
    this.curves = CURVES.map((figure) => new Panel(figure, () => player.scene()));
    this.batch = new Batch(link, () => this.chosen, () => download("batch"));
    this.element = h("section.view", { hidden: true },
      transport(player, () => this.restart()),
      h("div.choices", {}, this.choices, h("span.note", {}, "Two to four protocols, on the same people, to the common target.")),
      this.error,
      h("div.compare", {}, this.columns, this.curves.map((panel) => panel.element), this.batch.element),
    );
    player.on("load", () => this.layOut());
    player.on("round", () => this.draw());
    player.on("glide", () => this.maps.forEach((panel) => panel.draw()));
  }

  get panels() {
    return [...this.maps, ...this.curves];
  }

  offer(protocols) {
    this.protocols = protocols;
    fill(this.choices, protocols.map((name) => {
      const checked = this.chosen.includes(name);
      const disabled = !checked && this.chosen.length === MOST;
      return h("label.chip", {}, h("input", { type: "checkbox", checked, disabled, onchange: () => this.toggle(name) }), name);
    }));
  }

  toggle(name) {
    this.chosen = this.protocols.filter((other) => this.chosen.includes(other) !== (other === name));
    this.offer(this.protocols);
    this.onChoice();
    this.batch.clear();
    this.restart();
  }

  /** The scenario has changed. The new runs are made once they are looked at. */
  forget() {
    this.player.load(null);
    this.batch.clear();
    if (!this.element.hidden) this.restart();
  }

  async restart() {
    this.player.pause();
    await reporting(this.error, async () => this.player.load(await this.busy(this.link.ask("compare", { protocols: this.chosen }))));
  }

  layOut() {
    const runs = this.player.stage?.runs ?? [];
    this.maps = runs.map(({ protocol }, index) => {
      const scene = () => this.player.stage?.runs === runs && this.player.scene(index);
      return new Panel(mapFigure({ name: `map-${protocol}`, title: protocol, compact: true }), scene);
    });
    this.stories = runs.map(() => h("p.column-story"));
    fill(this.columns, this.maps.map((panel, index) => h("div.column", {}, panel.element, this.stories[index])));
    this.curves.forEach((panel) => (panel.canvas.hidden = !runs.length));
  }

  draw() {
    this.stories.forEach((story, index) => {
      const { sentence, ending } = frameAt(this.player.stage.runs[index], this.player.round);
      story.textContent = story.title = ending ?? sentence;
      story.classList.toggle("abm-ending", Boolean(ending));
    });
    this.panels.forEach((panel) => panel.draw());
  }
}
