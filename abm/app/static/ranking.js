// The alternatives' places over the rounds.

import { plotArea, range, roundAxis, roundWindow, scale } from "./axes.js";
import { count } from "./dom.js";
import { CIRCLE, FAINT, INK, MUTED } from "./theme.js";

export const rankingFigure = {
  name: "ranking",
  title: "Ranking",
  help: "The order in which the protocol would put the alternatives, had it stopped after each round. Tied alternatives share a place, and have = between their lines in that round.",
  draw(pen, scene) {
    const { run, round, over } = scene;
    const { order, places: ranks } = run.frames[round];
    const places = Math.min(order.length, Math.floor((pen.height - 58) / 13));
    const leaders = [...order.slice(0, places)];
    const widest = Math.max(...leaders.map((index) => pen.measure(run.alternatives[index], { bold: true })));
    const room = Math.max(36, Math.min(widest, pen.width * 0.4));
    const area = plotArea(pen, 24, room + 10);
    const [first, last] = roundWindow(scene, area, 3);
    const x = roundAxis(pen, area, [first, last], round, over);
    const y = scale(-0.4, places - 0.6, area.top, area.bottom);
    // Tied alternatives are in an order drawn by lot, so each round has a mark between their lines.
    for (const at of range(first, last)) {
      const shared = run.frames[at].places;
      for (const place of range(1, places).filter((place) => shared[place] === shared[place - 1])) {
        pen.text("=", x(at), y(place - 0.5), { fill: at > round ? FAINT : MUTED, align: "center" });
      }
    }
    leaders.reverse().forEach((alternative) => {
      const place = order.indexOf(alternative);
      const rank = ranks[place];
      const tied = ranks[place - 1] === rank || ranks[place + 1] === rank;
      const style = rank > 1 ? { stroke: FAINT, width: 1.5 } : { stroke: INK, width: 2.5 };
      // An alternative that falls out of the places shown runs along the bottom.
      const point = (at) => [x(at), Math.min(area.bottom, y(run.frames[at].order.indexOf(alternative)))];
      pen.line(range(round, last).map(point), { ...style, alpha: 0.25 });
      pen.line(range(first, round).map(point), style);
      pen.marker(CIRCLE, x(round), y(place), 3, { fill: style.stroke });
      pen.text(`${tied ? "=" : ""}${rank}`, area.left - 8, y(place), { size: 10, fill: MUTED, align: "right" });
      const name = { bold: rank === 1, fill: rank > 1 ? MUTED : INK };
      pen.text(pen.fitted(run.alternatives[alternative], room + 1, name), area.right + 10, y(place), name);
    });
    return places < order.length ? `the best ${places} of ${count(order.length)}` : "of the alternatives";
  },
};
