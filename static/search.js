// Scores the site's index as catalog/views/search.py does.
"use strict";

(() => {
  const input = document.querySelector("#search input");
  const list = document.querySelector("#hits");
  const status = document.querySelector("#search [role=status]");

  function score(entry, words) {
    const [title, description] = [entry.title.toLowerCase(), entry.description.toLowerCase()];
    const points = words.map((w) => (title.startsWith(w) ? 4 : title.includes(w) ? 3 : description.includes(w) ? 1 : 0));
    return points.length && points.every(Boolean) ? points.reduce((a, b) => a + b) + (entry.kind === "goal") : 0;
  }

  function item(entry) {
    const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
    const row = element("li");
    row.append(
      element("a", { href: entry.path, textContent: entry.title }), " ",
      element("span", { className: "tag", textContent: entry.kind }), " ",
      element("span", { className: "muted", textContent: entry.description }),
    );
    return row;
  }

  function show() {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const hits = window.searchIndex.map((entry) => [score(entry, words), entry]).filter(([points]) => points);
    list.replaceChildren(...hits.sort(([a], [b]) => b - a).slice(0, 40).map(([, entry]) => item(entry)));
    status.textContent = !words.length ? "" : hits.length ? `${list.children.length} of ${hits.length} hits` : "Nothing holds all of those words.";
    const quoted = words.map((word) => (/^[\w./:]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`));
    document.querySelector(".same code").textContent = `evh search -- ${quoted.join(" ") || "TEXT"}`;
  }

  input.value = new URLSearchParams(location.search).get("q") ?? "";
  input.addEventListener("input", show);
  show();
})();
