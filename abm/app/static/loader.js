// The widget's entry point. widget.py puts the other modules' text in SOURCES, and each becomes a real module here.

const urls = {};

function urlOf(name) {
  if (!urls[name]) {
    const source = SOURCES[name].replace(/from "\.\/(.+?)"/g, (_, imported) => `from "${urlOf(imported)}"`);
    urls[name] = URL.createObjectURL(new Blob([`${source}\n//# sourceURL=${name}`], { type: "text/javascript" }));
  }
  return urls[name];
}

export default async () => ({ render: (await import(urlOf("main.js"))).render });
