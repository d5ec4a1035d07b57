// The questions and their controls. The server writes them; this draws them, and reports each change.
import { all, made, one } from "./page.js";

// Elements are changed in place, so that the focus, an open list and half a typed word all stay.
function patch(element, wanted) {
  for (const { name, value } of wanted.attributes) if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  const nodes = [...wanted.childNodes];
  nodes.forEach((node, at) => {
    const held = element.childNodes[at];
    if (!held) element.append(node);
    else if (held.nodeName !== node.nodeName || held.id !== node.id || held.type !== node.type) held.replaceWith(node);
    else if (held.isEqualNode(node)) return;
    else if (held instanceof Element) patch(held, node);
    else held.textContent = node.textContent;
  });
  while (element.childNodes.length > nodes.length) element.lastChild.remove();
}

export function formIn(bench, { onChange, onSlide }) {
  let beingTyped = null;
  const valueOf = (control) => (control.type === "checkbox" && !control.checked ? "" : control.value.trim());

  bench.addEventListener("input", ({ target }) => {
    if (target.type === "text") beingTyped = target;
    if (target.type !== "range") return;
    target.nextElementSibling.textContent = `×${target.value}`;
    onSlide({ name: target.closest("[data-column]").dataset.column, value: target.valueAsNumber });
  });
  bench.addEventListener("change", ({ target }) => {
    beingTyped = null;
    const { option, column } = target.closest("[data-option], [data-column]")?.dataset ?? {};
    if (option) {
      const controls = all("select, input", target.parentElement);
      const value = controls.map((control) => (control.matches("select") ? control.value : valueOf(control))).filter(Boolean);
      onChange({ kind: "option", question: one("[data-question][aria-pressed=true]").dataset.question, name: option, value });
    } else if (column !== undefined) {
      const isWeight = target.type === "range";
      onChange({ kind: isWeight ? "weight" : "role", name: column, value: isWeight ? target.valueAsNumber : target.value });
    }
  });
  bench.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button?.dataset.question && button.ariaPressed !== "true") onChange({ kind: "question", value: button.dataset.question });
    if (button?.dataset.remove) onChange({ kind: "no_file", name: button.dataset.remove });
  });

  return {
    draw(html) {
      const parts = made("template", { innerHTML: html }).content.children;
      for (const part of [...parts]) patch(one(`#${part.id}`), part);
      for (const control of all("[data-value]", one("#settings-form"))) {
        if (control.type === "checkbox") control.checked = Boolean(control.dataset.value);
        else if (control !== beingTyped || control !== document.activeElement) control.value = control.dataset.value;
      }
    },
    // A message that names a control unfolds it.
    reveal(message) {
      for (const label of all(".option label", bench)) {
        const folded = label.closest("details");
        if (folded && new RegExp(`"${label.textContent}[":]`).test(message)) folded.open = true;
      }
    },
  };
}
