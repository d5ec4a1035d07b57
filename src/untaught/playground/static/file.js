// Your file: sending it, following the run, and taking the results away.
import { columnsIn } from "./columns.js";
import { all, drawCharts, fill, one, say, settings, showProgress } from "./page.js";
import { previewOn } from "./preview.js";
import { ask, channel, complain, follow, post } from "./server.js";

const FIRST_RUN = " (a first run also compiles, once)";
const UNREADABLE = "That cannot be read. Choose a file, not a folder.";

export function startFile(openTab) {
  const working = one("#working");
  let table = null;
  let run = null; // the one that is shown
  let work = new AbortController();
  let names = {};

  const preview = previewOn(one("#preview"));
  const naming = channel(
    "file/names",
    (answer) => {
      say(one("#command"), answer.command);
      say(one("#name-problem"), "");
    },
    (error) => say(one("#name-problem"), error.message),
  );
  const columns = columnsIn(one("#columns"), {
    onChange: explore,
    onSlide() {
      const weights = columns.weights();
      if (run?.previews && JSON.stringify(weights) !== JSON.stringify(run.weights)) preview.show(run.run, weights);
      else preview.hide();
    },
  });

  // New work ends the work before it: hanging up makes the server stop, and nothing more of it is shown.
  async function attempt(text, task) {
    work.abort();
    const { signal } = (work = new AbortController());
    showWork(text);
    say(one("#file-problem"), "");
    try {
      await task(signal);
      if (!signal.aborted) working.hidden = true;
    } catch (error) {
      if (signal.aborted) return;
      working.hidden = true;
      say(one("#file-problem"), error.message);
      const controls = all("#reading label").map((label) => label.firstChild.textContent.trim());
      if (controls.some((control) => error.message.includes(`"${control}`))) one("#reading").open = true;
    }
  }

  function showWork(text, isRunning = true) {
    showProgress(working, text);
    one("progress", working).hidden = one("#cancel").hidden = !isRunning;
    one("#retry").hidden = isRunning || !table;
    markCurrent(false);
  }

  // Results that do not follow from the settings beside them are dimmed, and cannot be downloaded.
  function markCurrent(isCurrent) {
    one("#found").ariaBusy = !isCurrent;
    for (const button of all("[data-download]")) button.disabled = !isCurrent;
  }

  function open(file) {
    [table, run, names] = [null, null, {}];
    naming.drop();
    preview.hide();
    columns.reset();
    for (const input of all("#reading [name], #file-k")) input.value = "";
    one("#welcome").hidden = one("#found").hidden = one("#columns-part").hidden = true;
    one("#workbench").hidden = one("#reading").open = false;
    say(one("#file-name"), file.name);
    say(one("#file-about"), "");
    attempt("Copying the file", async (signal) => {
      if (file.size > settings.upload.most) throw new Error(settings.upload.refusal);
      await file.slice(0, 1).arrayBuffer().catch(() => Promise.reject(new Error(UNREADABLE)));
      const stored = await ask(`file?${new URLSearchParams({ name: file.name })}`, file, signal);
      signal.throwIfAborted();
      ({ table } = stored);
      explore();
    });
  }

  function explore() {
    if (!table) return;
    const given = all("#reading [name]").filter((input) => input.value);
    const typed = ({ name, type, value }) => [name, type === "number" ? Number(value) : value];
    const reading = Object.fromEntries(given.map(typed));
    const k = Number(one("#file-k").value) || null;
    const question = { table, run: run?.run, k, reading, roles: columns.roles(), weights: columns.weights() };
    attempt("Starting", async (signal) => {
      let isCompiling = false;
      for await (const news of follow("file/explore", question, signal)) {
        signal.throwIfAborted();
        isCompiling ||= news.compiling;
        if (news.stage) showProgress(working, news.stage + (isCompiling ? FIRST_RUN : ""), news.share);
        if (news.columns) showColumns(news.columns);
        if (news.error) throw new Error(news.error);
        if (news.run) show({ ...news, weights: question.weights });
      }
    });
  }

  function showColumns({ shown, rest }) {
    one("#columns-part").hidden = false;
    columns.show(shown);
    say(one("#more-columns"), rest);
  }

  function show(answer) {
    run = answer;
    naming.drop();
    preview.hide();
    one("#found").hidden = false;
    say(one("#file-about"), answer.about);
    say(one("#command"), answer.command);
    say(one("#map-caption"), answer.caption);
    fill(one("#file-verdict"), answer.verdict);
    fill(one("#findings"), answer.findings);
    drawCharts(answer.charts);
    const kept = Object.entries(names).filter(([group]) => one(`#name-${answer.heirs[group]}`));
    names = Object.fromEntries(kept.map(([group, name]) => [answer.heirs[group], name]));
    for (const [group, name] of Object.entries(names)) one(`#name-${group}`).value = name;
    if (kept.length) naming.send({ run: run.run, names: { ...names } });
    markCurrent(true);
  }

  function highlight(card) {
    const map = one("#chart-map");
    const opacity = map.data?.map((trace) => (!card || trace.meta === Number(card.dataset.group) ? 1 : 0.12));
    if (opacity) Plotly.restyle(map, { opacity });
  }

  async function download(button) {
    const file = button.dataset.download;
    button.ariaBusy = true;
    try {
      const href = URL.createObjectURL(await (await post("file/download", { run: run.run, names, file })).blob());
      Object.assign(document.createElement("a"), { href, download: file }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      complain(null);
    } catch (error) {
      complain(error);
    }
    button.ariaBusy = false;
  }

  one("#findings").addEventListener("input", ({ target }) => {
    names[target.closest(".card").dataset.group] = target.value;
    naming.send({ run: run.run, names: { ...names } });
  });
  one("#findings").addEventListener("focusin", ({ target }) => highlight(target.closest(".card")));
  one("#findings").addEventListener("focusout", () => highlight(null));
  one("#file-k").addEventListener("change", explore);
  one("#reading").addEventListener("change", ({ target }) => {
    if (!["decimal", "dates"].includes(target.name)) columns.reset(); // the others can change the columns' names
    explore();
  });
  one("#cancel").addEventListener("click", () => {
    work.abort();
    showWork("Cancelled.", false);
    one("#retry").focus();
  });
  one("#retry").addEventListener("click", explore);
  for (const button of all("[data-download]")) button.addEventListener("click", () => download(button));
  for (const button of all("[data-choose]")) button.addEventListener("click", () => one("#chooser").click());
  one("#chooser").addEventListener("change", ({ target }) => {
    if (target.files.length) open(target.files[0]);
    target.value = "";
  });
  one("#example").addEventListener("click", async () => {
    const response = await fetch("/static/penguins.csv").catch(complain);
    if (response) open(new File([await response.blob()], "penguins.csv"));
  });

  // A file may be dropped anywhere, on any tab.
  for (const kind of ["dragover", "dragleave", "drop"]) {
    addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", kind === "dragover");
      if (kind !== "drop") return;
      openTab();
      open(event.dataTransfer.files[0]);
    });
  }
}
