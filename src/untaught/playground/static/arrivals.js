// The ways in which a file arrives: chosen, dropped, or as the example. Each ends in `open(files, query)`.
import { one } from "./page.js";

export function awaitFiles({ open, fail, onDrop }) {
  one("#file").addEventListener("click", ({ target }) => {
    if (!target.dataset.choose) return;
    one("#chooser").dataset.use = target.dataset.choose;
    one("#chooser").click();
  });
  one("#chooser").addEventListener("change", ({ target }) => {
    const { use = "table" } = target.dataset;
    if (target.files.length) open([...target.files], use === "table" ? {} : { use });
    target.value = "";
    delete target.dataset.use;
  });
  one("#example").addEventListener("click", async () => {
    const response = await fetch("/static/penguins.csv").catch(fail);
    if (response) open([new File([await response.blob()], "penguins.csv")]);
  });

  // A file may be dropped anywhere, on any tab.
  for (const kind of ["dragover", "dragleave", "drop"]) {
    addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", kind === "dragover");
      if (kind !== "drop") return;
      onDrop();
      open([...event.dataTransfer.files]);
    });
  }
}
