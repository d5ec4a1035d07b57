// A result: the report's own sections, with controls added to its cards, its unusual rows and its map.
import { lassoOn } from "./lasso.js";
import { all, drawCharts, fill, made, one, say } from "./page.js";
import { enableReport } from "./report.js";

const copyOf = (template) => one(template).content.firstElementChild.cloneNode(true);
const tidied = (text) => text.trim().split(/\s+/).join(" ");
const keyOf = (element) => element.closest("[data-slice]").dataset.slice;

// In the place of a command that the report names.
function askingFor(question) {
  const button = made("button", { className: "row-link" }, one(`#ask-${question} b`).textContent);
  button.dataset.question = question;
  return button;
}

export function resultIn(found, { name, named, edit, mark, compare }) {
  let edits = []; // those that the result allows
  const ticked = () => all(".slice-tools :checked", found).map(keyOf);
  const typing = () => (document.activeElement.matches(".slice-name") ? document.activeElement : null);

  // The card that a name which is being typed goes on in: the one that has much the same rows.
  function heirOf(input, { slices }) {
    const heirs = Object.keys(slices).filter((key) => slices[key] === tidied(input.value));
    return heirs.includes(keyOf(input)) || !input.value.trim() ? keyOf(input) : heirs[0];
  }

  function addSliceTools(card, { slices }) {
    const key = card.dataset.slice;
    if (!(key in slices)) return;
    const tools = copyOf("#slice-tools");
    Object.assign(one(".slice-name", tools), { value: slices[key], ariaLabel: `Name of ${key}` });
    for (const control of all("[type=checkbox], button", tools)) {
      control.ariaLabel = `${control.textContent || "Select"} ${key}`;
      if (control.dataset.edit ? !edits.includes(control.dataset.edit) : !edits.length) control.closest("label, button").remove();
    }
    (one("h3", card) ?? one("p", card)).after(tools);
    tools.addEventListener("click", (event) => {
      event.stopPropagation(); // the card itself leads to the map
      if (event.target.dataset.edit) edit(event.target.dataset.edit, [key]);
    });
    tools.addEventListener("input", ({ target }) => (target.type === "checkbox" ? showTicked() : name(key, target.value)));
    one(".slice-name", tools).addEventListener("change", named);
  }

  function addMarkTools(cell, marks) {
    const row = Number(cell.dataset.row);
    const tools = copyOf("#mark-tools");
    for (const button of tools.children) {
      const isSet = marks[row] === (button.value === "real");
      Object.assign(button, { ariaPressed: isSet, ariaLabel: `Row ${row} is ${button.value}` });
      button.addEventListener("click", () => mark(row, isSet ? "" : button.value));
    }
    const line = cell.closest("tr");
    if (line) line.lastElementChild.prepend(tools);
    else cell.after(tools);
  }

  function showTicked() {
    const keys = ticked();
    one("#ticked").hidden = !keys.length;
    say(one("#ticked span"), `Selected: ${keys.join(", ")}`);
    say(one("#compare"), edits.includes("compare") && keys.length < 3 && (keys.length === 1 ? "Compare with the rest" : "Compare"));
    one("#merge").hidden = keys.length < 2 || !edits.includes("merge");
  }

  async function showContrast(sides) {
    const answer = await compare(sides);
    if (!answer) return;
    one("#contrast div").innerHTML = answer.html;
    one("#contrast").showModal();
  }

  one("#merge").addEventListener("click", () => edit("merge", ticked()));
  one("#compare").addEventListener("click", () => showContrast({ slices: ticked() }));
  one("#contrast").addEventListener("click", ({ target }) => target.matches("dialog, button") && one("#contrast").close());
  found.addEventListener("click", ({ target }) => {
    if (target.dataset.unmark) mark(Number(target.dataset.unmark), "");
    if (target.dataset.back) edit("back", [target.dataset.back]);
  });

  return {
    // A name whose rows are in no card of the new result may be finished first.
    async mayReplace(view, isLatest) {
      const input = typing();
      if (!input || !isLatest() || heirOf(input, view)) return;
      await new Promise((resume) => ["blur", "change"].forEach((kind) => input.addEventListener(kind, () => setTimeout(resume))));
    },
    draw(view) {
      const input = typing();
      const [typed, caret] = [input?.value, [input?.selectionStart, input?.selectionEnd]];
      const focused = input ? `Name of ${heirOf(input, view)}` : found.contains(document.activeElement) && document.activeElement.ariaLabel;
      const stillTicked = String(view.plan) === found.dataset.plan ? ticked() : [];
      input?.removeEventListener("change", named);
      found.dataset.plan = view.plan;
      ({ edits } = view);
      const wasInside = Boolean(one("[data-back]", found));
      fill(found, view.html);
      if (wasInside !== Boolean(one("[data-back]", found))) one("#workbench").scrollIntoView(); // these are other rows
      enableReport();
      drawCharts(view.charts, found);
      for (const card of all("[data-slice]", found)) addSliceTools(card, view);
      for (const cell of view.marks ? all("#anomalies [data-row]", found) : []) addMarkTools(cell, view.marks);
      if (view.is_explore) one("#anomalies .lead", found)?.after(copyOf("#review"));
      for (const code of all("[data-command]", found)) code.replaceWith(askingFor(code.dataset.command));
      if (edits.includes("compare") && one("#map", found)) lassoOn(one("#map", found), (rows) => showContrast({ rows }));
      for (const box of all(".slice-tools [type=checkbox]", found)) box.checked = stillTicked.includes(keyOf(box));
      showTicked();
      const again = focused && all("[aria-label]", found).find((element) => element.ariaLabel === focused);
      if (again) again.focus({ preventScroll: true });
      if (again && typed) Object.assign(again, { value: typed }).setSelectionRange(...caret);
    },
  };
}
