// An alluvial chart of the members' moves between clusters.

import { plotArea, range, roundAxis, roundWindow } from "./axes.js";
import { COLORS, MUTED, clusterColor, colorName } from "./theme.js";

const GAP = 3;
const BAR = 2;

/** Where each color's bar starts, in a round. */
function stack(frame, area, perMember) {
  const present = frame.sizes.filter(Boolean).length;
  const members = frame.sizes.reduce((a, b) => a + b);
  let y = (area.top + area.bottom - members * perMember - (present - 1) * GAP) / 2;
  return frame.sizes.map((size) => {
    const top = y;
    if (size) y += size * perMember + GAP;
    return top;
  });
}

function band(left, right, from, to, thickness) {
  const middle = (left + right) / 2;
  return (
    `M${left} ${from}C${middle} ${from} ${middle} ${to} ${right} ${to}v${thickness}` +
    `C${middle} ${to + thickness} ${middle} ${from + thickness} ${left} ${from + thickness}Z`
  );
}

export const flowFigure = {
  name: "flow",
  title: "Flow",
  help:
    "Each bar is a cluster in one round, as tall as its number of members. A dark band is members who changed cluster. " +
    `A cluster keeps its letter and color through those of its members who stay. Beyond ${COLORS}, clusters share one gray.`,
  draw(pen, { run, round, over }) {
    const area = plotArea(pen, 4, 46);
    const [first, last] = roundWindow(run, round, area, 12);
    const x = roundAxis(pen, area, [first, last], round, over);
    const most = Math.max(...range(first, last).map((at) => run.frames[at].sizes.filter(Boolean).length));
    const perMember = (area.bottom - area.top - (most - 1) * GAP) / run.members;
    const topsAt = (at) => stack(run.frames[at], area, perMember);
    for (const at of range(first, last)) {
      const fade = at > round ? 0.25 : 1;
      if (at > first) {
        const [leaving, arriving] = [topsAt(at - 1), topsAt(at)];
        run.frames[at].flows.forEach((row, from) =>
          row.forEach((members, to) => {
            if (!members) return;
            const thickness = members * perMember;
            const outline = band(x(at - 1) + BAR, x(at) - BAR, leaving[from], arriving[to], Math.max(thickness, 0.8));
            pen.path(outline, { fill: clusterColor(from), alpha: fade * (from === to ? 0.25 : 0.85) });
            leaving[from] += thickness;
            arriving[to] += thickness;
          }),
        );
      }
      topsAt(at).forEach((top, color) => {
        const height = run.frames[at].sizes[color] * perMember;
        if (height) pen.box(x(at) - BAR, top, 2 * BAR, height, { fill: clusterColor(color), alpha: fade });
        if (height > 7 && at === last) pen.text(colorName(color), x(at) + 7, top + height / 2, { size: 10, fill: MUTED });
      });
    }
    return "between clusters";
  },
};
