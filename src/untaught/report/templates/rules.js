"use strict";
// The table opens with the best rules. A search or a sort goes through all that the page holds.
{
  const table = document.getElementById("rule-table");
  const headings = [...table.tHead.rows[0].cells];
  const filter = document.getElementById("rule-filter");
  const { texts, sides, numbers, nRules } = JSON.parse(document.getElementById("rule-data").textContent);
  const mostRows = table.tBodies[0].rows.length;
  const [left, right, verdict] = sides.map((codes) => unpacked(codes).map((code) => texts[code]));
  const [count, outOf, expected, lift] = numbers.map(unpacked);
  const fixed = (value, digits) => value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  const percent = (share) => (share < 0.001 ? "<0.1%" : share > 0.99 && share < 1 ? ">99%" : `${fixed(100 * share, share < 0.01 ? 1 : 0)}%`);
  const columns = [
    { value: (at) => at + 1, text: String },
    { value: (at) => left[at] },
    { value: (at) => right[at] },
    { value: (at) => count[at], text: (value) => fixed(value, 0) },
    { value: (at) => outOf[at], text: (value) => fixed(value, 0) },
    { value: (at) => count[at] / outOf[at], text: percent },
    { value: (at) => expected[at], text: (value) => fixed(value, value >= 10 ? 0 : 1) },
    { value: (at) => lift[at], text: (value) => fixed(value, 1) },
    { value: (at) => verdict[at] },
  ];
  const model = table.tBodies[0].rows[0].cloneNode(true);
  let order = [...count.keys()];

  function rowOf(at) {
    const row = model.cloneNode(true);
    [...row.cells].forEach((cell, place) => {
      const { value, text = String } = columns[place];
      (cell.firstElementChild ?? cell).textContent = text(value(at));
    });
    return row;
  }

  // A rule must hold every word, in any order.
  function list() {
    const words = filter?.value.toLowerCase().split(/\s+/).filter(Boolean) ?? [];
    const holds = (text) => words.every((word) => text.includes(word));
    const found = order.filter((at) => holds(`${left[at]} ${right[at]}`.toLowerCase()));
    table.tBodies[0].replaceChildren(...found.slice(0, mostRows).map(rowOf));
    table.hidden = !found.length;
    const among = `among ${order.length < nRules ? "the first " : ""}${counted(order.length, "rule")}`;
    const rest = found.length > mostRows ? ` The first ${mostRows} are listed.` : "";
    const sentence = `${found.length ? `Found ${found.length.toLocaleString("en")}` : "No match"} ${among}.${rest}`;
    document.getElementById("rule-status").textContent = words.length ? sentence : "";
  }

  headings.forEach((heading, place) =>
    heading.addEventListener("click", () => {
      const reversed = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")];
      const way = reversed ?? heading.dataset.first ?? "ascending";
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", way);
      const { value, text } = columns[place];
      const compare = text ? (a, b) => a - b : new Intl.Collator().compare;
      order = [...count.keys()].sort((a, b) => (way === "ascending" ? 1 : -1) * compare(value(a), value(b)));
      list();
    }),
  );
  filter?.addEventListener("input", list);
}
