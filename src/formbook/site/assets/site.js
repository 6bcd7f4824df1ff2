// Sorting for tables, local times, and downloads for charts. Every page reads without them.
"use strict";

function button(label, action) {
  const made = Object.assign(document.createElement("button"), { type: "button" });
  made.append(...label);
  made.addEventListener("click", action);
  return made;
}

// Numbers sort downwards first, and text upwards. Empty cells go last either way.
function sortBy(heading, direction) {
  const table = heading.closest("table");
  const rows = [...table.tBodies[0].rows];
  const cell = (row) => row.cells[heading.cellIndex];
  const numeric = rows.some((row) => "value" in cell(row).dataset);
  const order = direction ?? (numeric ? "descending" : "ascending");
  const empty = (a) => (numeric ? !("value" in a.dataset) : !a.textContent);
  const compare = (a, b) =>
    numeric ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent);
  const sign = order === "ascending" ? 1 : -1;
  rows.sort((a, b) => empty(cell(a)) - empty(cell(b)) || sign * compare(cell(a), cell(b)) || 0);
  table.tBodies[0].append(...rows);
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
}

for (const heading of document.querySelectorAll(".sortable thead th")) {
  const opposite = { ascending: "descending", descending: "ascending" };
  const turn = () => sortBy(heading, opposite[heading.getAttribute("aria-sort")]);
  heading.append(button([...heading.childNodes], turn));
}

// A heading sticks to the nearest box that scrolls, so a table that fits must not be in one.
const fitting = new ResizeObserver(() => {
  for (const sheet of document.querySelectorAll(".sheet")) {
    const fits = sheet.firstElementChild.offsetWidth <= sheet.offsetWidth + 1;
    sheet.dataset.fits = fits;
    sheet.tabIndex = fits ? -1 : 0;
  }
});
for (const table of document.querySelectorAll(".sheet > table")) fitting.observe(table);
fitting.observe(document.body);

// Windows draws a flag as two letters, and England's as a black one. None is better than those.
function drawsInColour(flag) {
  const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  pen.font = `16px ${getComputedStyle(document.documentElement).getPropertyValue("--emoji")}`;
  pen.fillText(flag, 0, 16);
  const pixels = pen.getImageData(0, 0, 20, 20).data;
  return pixels.some((red, k) => k % 4 === 0 && red - pixels[k + 1] > 100);
}

if (!drawsInColour("🏴󠁧󠁢󠁥󠁮󠁧󠁿")) document.documentElement.classList.add("no-flags");

// A kick-off is written in the organiser's zone, and rewritten here in the reader's.
const days = new Intl.DateTimeFormat("en-US", { weekday: "short", day: "numeric", month: "short", year: "numeric" });
const clocks = new Intl.DateTimeFormat("en-GB", { timeZoneName: "short", hour: "2-digit", minute: "2-digit" });
for (const time of document.querySelectorAll("time[datetime*=T]")) {
  const when = new Date(time.dateTime);
  const part = Object.fromEntries(days.formatToParts(when).map(({ type, value }) => [type, value]));
  const year = "year" in time.dataset ? ` ${part.year}` : "";
  time.title = time.textContent;
  time.textContent = `${part.weekday} ${part.day} ${part.month}${year}, ${clocks.format(when)}`;
}

// A page opened from a file may not read its neighbours, so the image is put together here.
function imageOf(figure) {
  const plot = figure.querySelector(".plot > svg").innerHTML.replaceAll("&nbsp;", "&#160;");
  return new Blob([figure.dataset.frame.replace("<g/>", () => plot)], { type: "image/svg+xml" });
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

async function asPng(svg) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const size = { width: 2 * image.width, height: 2 * image.height };
  const canvas = Object.assign(document.createElement("canvas"), size);
  canvas.getContext("2d").drawImage(image, 0, 0, size.width, size.height);
  return new Promise((done) => canvas.toBlob(done));
}

function embedding(figure, address) {
  const image = document.implementation.createHTMLDocument().createElement("img");
  image.setAttribute("src", address);
  image.alt = `${figure.querySelector("strong").textContent}. ${figure.querySelector(".plot > svg").ariaLabel}`;
  image.style.maxWidth = "100%";
  const code = { value: image.outerHTML, readOnly: true, hidden: true, ariaLabel: "Code to embed" };
  return Object.assign(document.createElement("textarea"), code);
}

for (const figure of document.querySelectorAll("figure[data-frame]")) {
  const link = figure.querySelector(".tools a");
  const name = link.href.split("/").pop();
  const code = embedding(figure, link.href);
  link.addEventListener("click", (event) => {
    event.preventDefault();
    save(imageOf(figure), name);
  });
  const png = async () => save(await asPng(imageOf(figure)), name.replace(/svg$/, "png"));
  const embed = () => {
    code.hidden = !code.hidden;
    code.select();
  };
  link.after(button(["PNG"], png), button(["Embed"], embed), code);
}
