// The search box. It replaces the link to the A to Z page, and loads its index when first used.
"use strict";

(() => {
  const SHOWN = 8;
  const LETTERS = { ł: "l", ø: "o", đ: "d", ð: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };
  const box = document.querySelector(".search");
  const folders = JSON.parse(box.dataset.folders);
  const entries = [];
  let active = -1;

  function element(name, attributes, ...children) {
    const made = document.createElement(name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    made.append(...children);
    return made;
  }

  const input = element("input", {
    type: "search",
    role: "combobox",
    placeholder: "Search",
    autocomplete: "off",
    spellcheck: "false",
    "aria-label": "Search this site",
    "aria-autocomplete": "list",
    "aria-controls": "found",
    "aria-expanded": "false",
  });
  const list = element("div", { id: "found", role: "listbox", "aria-label": "Results", hidden: "" });
  const status = element("p", { role: "status", class: "unseen" });
  box.replaceChildren(input, list, status);

  function words(text) {
    const plain = text.toLowerCase().normalize("NFKD").replace(/[\u0300-\u036f'’]/g, "");
    return plain.replace(/./g, (letter) => LETTERS[letter] ?? letter).match(/[\p{L}\p{N}]+/gu) ?? [];
  }

  window.formbookIndex = (source, title, rows) => {
    for (const [name, kind, detail, flag, also, path] of rows) {
      const about = [folders.length > 1 ? title : "", detail || kind].filter(Boolean).join(" · ");
      const href = new URL(`../${path}`, source).href;
      const [own, all] = [name, `${name} ${also} ${detail}`].map(words);
      entries.push({ name, about, flag, href, own, all, isMatch: path.startsWith("matches/") });
    }
    show();
  };

  // Teams and people come before their matches, and a word of the name before any other word.
  function matching(asked) {
    const has = (known) => asked.every((word) => known.some((each) => each.startsWith(word)));
    const rank = ({ own, isMatch }) => 2 * isMatch + !has(own);
    return entries.filter((entry) => has(entry.all)).sort((a, b) => rank(a) - rank(b));
  }

  function option({ name, about, flag, href }, k) {
    const label = element("span", flag ? { "data-flag": flag } : {}, name);
    const attributes = { id: `found-${k}`, role: "option", tabindex: "-1", href };
    return element("a", attributes, label, " ", element("small", {}, about));
  }

  function show() {
    const asked = words(input.value);
    const found = asked.length ? matching(asked) : [];
    const missing = asked.length > 0 && entries.length > 0 && !found.length;
    list.replaceChildren(...found.slice(0, SHOWN).map(option));
    status.textContent = missing ? "Nothing here has that name." : found.length ? `${found.length} found` : "";
    status.className = missing ? "missing" : "unseen";
    list.hidden = !found.length;
    input.setAttribute("aria-expanded", !list.hidden);
    choose(found.length ? 0 : -1);
  }

  function choose(k) {
    active = k;
    [...list.children].forEach((each, n) => each.setAttribute("aria-selected", n === k));
    if (k < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", `found-${k}`);
  }

  function close() {
    input.value = "";
    show();
  }

  function load() {
    for (const folder of folders) {
      document.head.append(element("script", { src: `${folder}assets/search-index.js` }));
    }
  }

  input.addEventListener("focus", load, { once: true });
  input.addEventListener("input", show);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") close();
    if (active < 0) return;
    if (event.key === "Enter") list.children[active].click();
    if (!step) return;
    event.preventDefault();
    choose((active + step + list.children.length) % list.children.length);
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
  input.addEventListener("blur", close);
})();
