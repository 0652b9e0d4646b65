// A figure in a card, with buttons to enlarge and to save it.
//
// A figure is { name, title, help, draw(pen, scene) }. `draw` paints below the title, and may return a note
// for the title's line. A scene is { run, round, from, progress, ... }: `progress` runs from 0 to 1 during the glide
// from round `from`.

import { h, iconButton, save } from "./dom.js";
import { CanvasPen, SvgPen } from "./pens.js";
import { MUTED } from "./theme.js";

export const TOP = 30;
export const MARGIN = 12;
// Figures are laid out for this font size, and grow with the page's.
const BASE_FONT = 13;

export class Panel {
  /** `sceneOf` gives the scene to draw, or nothing yet. */
  constructor(figure, sceneOf) {
    Object.assign(this, { sceneOf, width: 0, height: 0 });
    this.canvas = h("canvas", { role: "img" });
    const help = (this.help = h("p.panel-help", { hidden: true }));
    const tools = h("div.panel-tools", {},
      h("button.quiet", { title: "What this shows", onclick: () => (help.hidden = !help.hidden) }, "?"),
      iconButton("save", "Save as SVG", () => save(`${figure.name}.svg`, this.svg())),
      iconButton("enlarge", "Enlarge or shrink", () => this.element.classList.toggle("abm-enlarged")),
    );
    const properties = { "data-figure": figure.name, onmouseleave: () => (help.hidden = true) };
    this.element = h("figure.panel", properties, this.canvas, tools, help);
    this.use(figure);
    new ResizeObserver(() => this.resize()).observe(this.element);
  }

  use(figure) {
    this.figure = figure;
    this.help.textContent = figure.help;
  }

  resize() {
    this.zoom = parseFloat(getComputedStyle(this.element).fontSize) / BASE_FONT;
    this.width = this.element.clientWidth / this.zoom;
    this.height = this.element.clientHeight / this.zoom;
    this.draw();
  }

  draw() {
    if (this.width > 60 && this.height > 60 && this.sceneOf()) {
      this.paint(new CanvasPen(this.canvas, this.width, this.height, this.zoom * devicePixelRatio), this.sceneOf());
    }
  }

  paint(pen, scene) {
    const note = this.figure.draw(pen, scene) ?? "";
    const style = { size: 12.5, bold: true };
    const left = MARGIN + pen.measure(this.figure.title, style) + 8;
    pen.text(this.figure.title, MARGIN, 16, style);
    pen.text(pen.fitted(note, pen.width - left - MARGIN), left, 16.5, { fill: MUTED });
    this.canvas.ariaLabel = `${this.figure.title}: ${note}`;
    return pen;
  }

  /** The round as it is once the glide is over. */
  still() {
    return { ...this.sceneOf(), progress: 1 };
  }

  svg() {
    return this.paint(new SvgPen(this.width, this.height), this.still()).toString();
  }

  png() {
    const canvas = h("canvas");
    this.paint(new CanvasPen(canvas, this.width, this.height, 4), this.still());
    return new Promise((resolve) => canvas.toBlob(resolve));
  }
}

/** A run's frame of a round. A run that has stopped keeps its last. */
export const frameAt = (run, round) => run.frames[Math.min(round, run.frames.length - 1)];
