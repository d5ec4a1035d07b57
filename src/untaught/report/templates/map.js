"use strict";
// The map's section: its colours and their key, what a dot says, and the rows that a card or a search picks out.
// Any element with `data-label` picks the groups or segments of those numbers, and one with `data-row` leads to a dot.
function enableMap(section) {
  const VIRIDIS = ["#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#e8d51a"];
  const PAGE_OF_ROWS = 25;
  const part = (name) => section.querySelector(`#${name}`);
  const dots = JSON.parse(part("map-dots").textContent);
  const [x, y, rows, labels] = [dots.x, dots.y, dots.rows, dots.labels].map(unpacked);
  const everyDot = [...rows.keys()];
  const dotOfRow = new Map(rows.map((row, at) => [row, at]));
  const field = dotField(part("chart-map"), { ...dots, x, y });
  const tip = part("chart-map").appendChild(made("div", { className: "tip", hidden: true }));
  const pin = part("chart-map").appendChild(made("span", { className: "pin", hidden: true }));
  let colouring = null;
  let chosen = null;
  let nListed = 0;

  const valuesOf = (column) => (column.numbers ??= unpacked(column.values));

  function cellOf(column, at) {
    const value = valuesOf(column)[at];
    if (Number.isNaN(value)) return column.blank;
    return column.levels[value] ?? (value < 0 ? "-" : "") + column.pattern.replace("{}", Math.abs(value));
  }

  // As pairs of a name and a function from a dot to its text. The column that gives the colours is always there.
  function shownColumns() {
    const hovered = dots.colourings.filter((each) => dots.hovered.includes(each.column));
    const coloured = [colouring, ...hovered].filter(Boolean).map((each) => [each.column, (at) => cellOf(each, at)]);
    return [...new Map([...dots.cells.map(([name, cells]) => [name, (at) => cells[at] || "blank"]), ...coloured])];
  }

  function fills() {
    const { palette, grey } = dots;
    if (!colouring) return (at) => (labels[at] < 0 ? grey : palette[labels[at] % palette.length]);
    const { scale } = colouring;
    const step = (value) => Math.floor((VIRIDIS.length * (value - scale.low)) / (scale.high - scale.low || 1));
    const shade = (value) => (scale ? VIRIDIS[Math.min(Math.max(step(value), 0), VIRIDIS.length - 1)] : palette[value]);
    const values = valuesOf(colouring);
    return (at) => (Number.isNaN(values[at]) ? null : (shade(values[at]) ?? grey));
  }

  function paint(options) {
    const shape = (at) => (colouring ? 0 : Math.floor(Math.max(labels[at], 0) / dots.palette.length));
    field.show({ fill: fills(), shape, chosen }, options);
  }

  function keyOf({ scale, levels, blank }) {
    const entry = (text, colour) => made("span", {}, made("span", { className: "dot", style: `background: ${colour}` }), text);
    const entries = [];
    if (scale) {
      const steps = VIRIDIS.map((colour) => made("span", { style: `background: ${colour}` }));
      entries.push(made("span", { className: "scale" }, scale.ends[0], made("span", {}, ...steps), scale.ends[1]));
    } else {
      entries.push(...levels.slice(0, dots.palette.length).map((level, at) => entry(level, dots.palette[at])));
      if (levels.length > dots.palette.length) entries.push(entry("the rest", dots.grey));
    }
    const nBlank = valuesOf(colouring).filter(Number.isNaN).length;
    return nBlank ? [...entries, made("span", { className: "blanks" }, `${blank} (${counted(nBlank, "row")})`)] : entries;
  }

  function recolour() {
    colouring = dots.colourings[part("colour-by").value] ?? null;
    const name = colouring?.column ?? dots.noun;
    part("map-key").replaceChildren(name ? made("b", {}, `Coloured by ${name}`) : "", ...(colouring ? keyOf(colouring) : []));
    part("map-legend").classList.toggle("recoloured", Boolean(colouring));
    tell();
    paint();
    listRows();
  }

  const homeOf = (at) => (labels[at] < 0 ? "in no group" : `${dots.noun} ${labels[at]}`);

  function tell(at) {
    tip.hidden = pin.hidden = at === undefined;
    if (tip.hidden) return;
    const heading = made("b", {}, `Row ${rows[at].toLocaleString("en")}`);
    const lines = shownColumns().map(([name, cell]) => made("p", {}, made("span", { className: "muted" }, `${name}: `), cell(at)));
    tip.replaceChildren(made("p", {}, heading, dots.noun ? `, ${homeOf(at)}` : ""), ...lines);
    const [left, top] = field.spot(at);
    Object.assign(pin.style, { left: `${left}px`, top: `${top}px` });
    const { clientWidth: width, clientHeight: height } = tip.parentElement;
    const beside = left < width / 2 ? left + 16 : left - 16 - tip.offsetWidth;
    tip.style.left = `${Math.max(0, Math.min(beside, width - tip.offsetWidth))}px`;
    tip.style.top = `${Math.max(0, Math.min(top - 20, height - tip.offsetHeight))}px`;
  }

  function listRows() {
    part("map-rows").hidden = !chosen?.length;
    if (!chosen) return;
    const home = dots.noun ? [[dots.noun, (at) => (labels[at] < 0 ? "none" : String(labels[at]))]] : [];
    const columns = [...home, ...shownColumns()];
    const line = (at) => {
      const onclick = () => {
        tell(at);
        part("chart-map").scrollIntoView({ behavior: "smooth", block: "nearest" });
      };
      const link = made("button", { className: "row-link", onclick }, rows[at].toLocaleString("en"));
      return made("tr", {}, made("th", {}, link), ...columns.map(([, cell]) => made("td", {}, cell(at))));
    };
    const headings = ["row", ...columns.map(([name]) => name)].map((name) => made("th", {}, name));
    part("map-rows").querySelector("table").replaceChildren(
      made("thead", {}, made("tr", {}, ...headings)),
      made("tbody", {}, ...chosen.slice(0, nListed).map(line)),
    );
    part("more-rows").hidden = nListed >= chosen.length;
  }

  // `label` is that of the cards to outline.
  function choose(some, words = "", label = null) {
    chosen = some;
    nListed = PAGE_OF_ROWS;
    for (const each of document.querySelectorAll("[data-label]")) each.classList.toggle("picked", each.dataset.label === label);
    part("map-status").textContent = some ? words + (dots.isSample ? ` among the ${rows.length.toLocaleString("en")} drawn.` : ".") : "";
    part("show-all").hidden = !some;
    paint({ zoomsOut: true });
    listRows();
    tell(some?.length === 1 && innerWidth > 600 ? some[0] : undefined); // on a phone, the words would cover the dot
  }

  // Whole matches, if there are any, so that 12 finds neither 112 nor 1200.
  function search(text) {
    const wanted = text.trim().toLowerCase();
    if (!wanted) return choose(null);
    const numbered = /^(row )?[\d,]+$/.test(wanted) ? dotOfRow.get(Number(wanted.replace(/\D/g, ""))) : undefined;
    const holding = everyDot.filter((at) => at === numbered || dots.cells.some(([, cells]) => cells[at].toLowerCase().includes(wanted)));
    const equal = holding.filter((at) => at === numbered || dots.cells.some(([, cells]) => cells[at].toLowerCase() === wanted));
    const found = equal.length ? equal : holding;
    const searched = dots.cells.map(([name, cells]) => (cells.some((cell) => cell.endsWith("…")) ? `the opening of ${name}` : name));
    const where = `by ${["row number", ...searched].join(" or ")}`;
    choose(found, `${found.length ? `Found ${counted(found.length, "row")}` : "No match"} ${where}`);
  }

  function follow(element) {
    const { row, label } = element.dataset;
    part("find-row").value = "";
    if (element.classList.contains("picked")) return choose(null);
    if (row) {
      choose([dotOfRow.get(Number(row))], `Row ${Number(row).toLocaleString("en")}`);
    } else {
      const numbers = label.split(" ").map(Number);
      const own = everyDot.filter((at) => numbers.includes(labels[at]));
      const home = numbers[0] < 0 ? "no group" : `${dots.noun}${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")}`;
      choose(own, `${counted(own.length, "row")} in ${home}`, label);
    }
    section.querySelector(".panel").scrollIntoView({ behavior: "smooth", block: section.contains(element) ? "nearest" : "start" });
  }

  for (const element of document.querySelectorAll("[data-row], [data-label]")) {
    if (element.dataset.row) {
      if (!dotOfRow.has(Number(element.dataset.row))) continue;
      Object.assign(element, { className: "row-link", role: "link", tabIndex: 0, title: "Show it on the map" });
    }
    element.addEventListener("click", (event) => {
      if (event.target.closest("summary, input, a")) return;
      event.stopPropagation(); // a row lies in a segment's card, and that in a group's
      follow(element);
    });
    if (element.hasAttribute("tabindex")) {
      element.addEventListener("keydown", ({ key, target }) => key === "Enter" && target === element && follow(element));
    }
  }
  for (const name of ["pointermove", "click"]) part("chart-map").addEventListener(name, (event) => tell(event.buttons ? undefined : field.near(event)));
  part("chart-map").addEventListener("mouseleave", () => tell());
  part("colour-by").addEventListener("change", recolour);
  part("find-row").addEventListener("input", ({ target }) => search(target.value));
  part("show-all").addEventListener("click", () => search((part("find-row").value = "")));
  part("more-rows").addEventListener("click", () => {
    nListed *= 4;
    listRows();
  });
  // For the playground's lasso: picks the dots whose spots on the canvas pass the test, and gives their rows.
  section.chooseDots = (isInside) => {
    const caught = everyDot.filter((at) => isInside(...field.spot(at)));
    if (caught.length) choose(caught, `${counted(caught.length, "row")} in the lasso`);
    return caught.map((at) => rows[at]);
  };
  recolour();
}
