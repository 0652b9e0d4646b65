// The page: its parts, and how they hear of each other.

import { Compare } from "./compare.js";
import { errorBox, h, iconButton, reporting } from "./dom.js";
import { Downloads } from "./downloads.js";
import { Link } from "./link.js";
import { Settings } from "./settings.js";
import { Watch } from "./watch.js";

export function render({ model, el }) {
  const link = new Link(model, onState);
  const cancel = h("button.link", { onclick: () => link.cancel("load", "compare", "download") }, "Cancel");
  const working = h("span.working", { hidden: true, role: "status" }, h("progress"), "Working…", cancel);
  let calls = 0;

  async function busy(call) {
    working.hidden = !++calls;
    try {
      return await call;
    } finally {
      working.hidden = !--calls;
    }
  }

  const settings = new Settings(link, busy, () => (view === compare ? compare.chosen : null));
  const downloads = new Downloads(link, busy, () => view);
  const watch = new Watch(link, () => settings.reset());
  const compare = new Compare(link, busy, () => settings.draw(), (what) => downloads.get(what));
  const views = new Map([[watch, "Watch"], [compare, "Compare"]]);
  const tabs = [...views].map(([own, name]) => h("button.tab", { role: "tab", onclick: () => open(own) }, name));
  let view;

  function open(chosen) {
    view?.player.pause();
    view = chosen;
    [...views.keys()].forEach((other, index) => {
      other.element.hidden = other !== view;
      tabs[index].ariaSelected = other === view;
    });
    watch.inspector.select(null);
    if (view === compare && !compare.player.stage) compare.restart();
    settings.draw();
  }

  function onState(state) {
    settings.state = state;
    settings.draw();
    compare.offer(state.controls.find(({ key }) => key === "protocol").options);
    if (state.stage && state.stage.id !== watch.player.stage?.id) {
      watch.player.load(state.stage);
      compare.forget();
    }
  }

  const error = errorBox();
  const page = h("div.page", {},
    h("header.header", {},
      iconButton("menu", "Show or hide the settings", () => (settings.element.hidden = !settings.element.hidden)),
      h("h1", {}, "consensus-abm"),
      h("nav", { role: "tablist" }, tabs),
      working,
      downloads.element,
    ),
    error,
    h("div.body", {}, settings.element, watch.inspector.element, watch.element, compare.element),
  );
  page.addEventListener("click", (event) => (downloads.element.open &&= downloads.element.contains(event.target)));
  // A file dropped beside its place would make the browser leave the page, and the run with it.
  page.ondragover = page.ondrop = (event) => event.preventDefault();
  const root = h("div.app", { style: `height: ${model.get("height")}`, "data-lm-suppress-shortcuts": true }, page);
  el.append(root);
  open(watch);
  reporting(error, () => busy(link.ask("open")));

  return () => {
    views.forEach((_, own) => own.player.pause());
    link.close();
  };
}
