// The Compare view: up to four protocols, or variants of one, on the same people.

import { Batch } from "./batch.js";
import { comparedFigure } from "./curves.js";
import { errorBox, fill, h, keepingFocus, reporting } from "./dom.js";
import { RUN_DOWNLOADS } from "./downloads.js";
import { legendFigure, mapFigure } from "./map.js";
import { Panel, frameAt } from "./panel.js";
import { Player } from "./player.js";
import { COLUMN_STYLES } from "./theme.js";
import { transport } from "./transport.js";

export const MOST_COLUMNS = COLUMN_STYLES.length;
const CURVES = [
  comparedFigure("agreement_reported", "agreement", "Reported agreement", "The common measure, which the common stopping rule reads.", true),
  comparedFigure("preservation", "preservation", "Preservation",
    "How much of their first opinions members have kept. A protocol that fails moves nobody, so read it beside agreement."),
];

export class Compare {
  downloads = { ...RUN_DOWNLOADS, scenario: "a zip with the columns, and TOML for abm run" };
  hasColumns = true;

  /** `busy` shows that a call is under way. */
  constructor(link, busy, download) {
    const player = (this.player = new Player(link));
    Object.assign(this, { link, busy, chosen: [], maps: [], captions: [] });
    this.choices = h("div.chips", { role: "group", "aria-label": "Protocols to compare" });
    this.rule = h("span.note.rule");
    this.error = errorBox();
    this.columns = h("div.columns");
    this.legend = new Panel(legendFigure, () => player.scene());
    this.curves = CURVES.map((figure) => new Panel(figure, () => player.scene()));
    this.batch = new Batch(link, () => download("batch"));
    this.element = h("section.view", { hidden: true },
      transport(player, () => this.restart()),
      h("div.choices", {}, this.choices, this.rule),
      this.error,
      h("div.compare", {}, this.columns, this.legend.element, this.curves.map((panel) => panel.element), this.batch.element),
    );
    player.on("load", () => this.layOut());
    player.on("round", () => this.draw());
    player.on("glide", () => this.maps.forEach((panel) => panel.draw()));
  }

  get panels() {
    return [...this.maps, ...this.curves, ...(this.batch.result ? [this.batch.panel] : [])];
  }

  /** Compare has a stopping rule and a cap of its own. */
  controls(all) {
    const cap = this.player.stage?.cap;
    const help = `The most rounds of feedback, the same for all columns.${cap ? ` It is now ${cap}.` : ""} Unset: at least 100, and more if a protocol needs it.`;
    return all.filter(({ key }) => key !== "stop").map((control) => (control.key === "max_rounds" ? { ...control, help } : control));
  }

  request(what) {
    return this.player.request(what);
  }

  enter() {
    if (!this.player.stage) this.restart();
  }

  leave() {
    this.player.pause();
  }

  /** The results stay for as long as the scenario and the columns do. */
  update({ columns, controls, version, stage }) {
    this.protocols = controls.find(({ key }) => key === "protocol").options;
    this.offer(columns.map(({ changes }) => changes));
    if (version === this.version) return;
    this.version = version;
    this.batch.clear();
    if (!stage) return;
    // The new runs are made once they are looked at.
    this.player.load(null);
    if (!this.element.hidden) this.restart();
  }

  offer(chosen) {
    this.chosen = chosen;
    keepingFocus(this.choices, () => fill(this.choices, this.protocols.map((name) => {
      const others = chosen.filter(({ protocol }) => protocol !== name);
      const checked = others.length < chosen.length;
      const disabled = checked ? !others.length : chosen.length === MOST_COLUMNS;
      const onchange = () => this.choose(checked ? others : [...chosen, { protocol: name }]);
      return h("label.chip", {}, h("input", { type: "checkbox", checked, disabled, onchange }), name);
    })));
  }

  choose(chosen) {
    this.offer(chosen);
    return this.restart();
  }

  /** `edit` changes one control of one column. */
  async start(edit) {
    this.player.pause();
    this.player.load(await this.link.ask("compare", { chosen: this.chosen.length ? this.chosen : null, edit }));
  }

  restart() {
    return reporting(this.error, () => this.busy(this.start()));
  }

  layOut() {
    const { runs = [], failures = [], rule = "" } = this.player.stage ?? {};
    this.rule.textContent = rule;
    this.maps = runs.map(({ protocol, label, column }, index) => {
      const scene = () => this.player.stage?.runs === runs && this.player.scene(index);
      const again = runs.slice(0, index).some((other) => other.protocol === protocol);
      return new Panel(mapFigure({ name: `map-${protocol}${again ? `-${column + 1}` : ""}`, title: label, compact: true }), scene);
    });
    this.captions = failures.map(() => h("p.column-story"));
    fill(this.columns, this.captions.map((caption, column) => {
      const { stroke, dash } = COLUMN_STYLES[column];
      const map = this.maps[runs.findIndex((run) => run.column === column)]?.element ?? h("div");
      return h("div.column", { style: `border-top: 3px ${dash ? "dashed" : "solid"} ${stroke}` }, map, caption);
    }));
    [this.legend, ...this.curves].forEach((panel) => (panel.canvas.hidden = !runs.length));
    this.legend.draw();
  }

  draw() {
    const { stage, round } = this.player;
    this.captions.forEach((caption, column) => {
      const run = stage.runs.find((other) => other.column === column);
      const failure = (!run || round >= run.frames.length - 1) && stage.failures[column];
      const { sentence, ending, notes, reached } = run ? frameAt(run, round) : {};
      const verdict = failure ? "Error" : ending && (reached ? "✓ Success" : "✗ Failure");
      fill(caption, verdict && h("b", {}, `${verdict}. `), failure || ending || sentence, " ", h("span.note", {}, notes));
      caption.classList.toggle("abm-ending", Boolean(verdict));
      caption.classList.toggle("abm-failed", Boolean(failure || (ending && !reached)));
    });
    this.panels.forEach((panel) => panel.draw());
  }
}
