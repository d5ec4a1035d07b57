"use strict";
{
  const table = document.getElementById("rule-table");
  const headings = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows];

  const compare = (a, b) =>
    "value" in a.dataset ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent);

  headings.forEach((heading, column) =>
    heading.addEventListener("click", () => {
      const reversed = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")];
      const order = reversed ?? heading.dataset.first ?? "ascending";
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", order);
      const sign = order === "ascending" ? 1 : -1;
      table.tBodies[0].append(...[...rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
    }),
  );

  document.getElementById("rule-filter")?.addEventListener("input", ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    for (const row of rows) {
      row.hidden = ![...row.querySelectorAll(".items")].some((cell) => cell.textContent.toLowerCase().includes(wanted));
    }
  });
}
