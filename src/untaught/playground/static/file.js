// Your file: sending it, following the run, and taking the results away.
import { awaitFiles } from "./arrivals.js";
import { formIn } from "./form.js";
import { all, made, one, say, settings, showProgress } from "./page.js";
import { previewOn } from "./preview.js";
import { resultIn } from "./result.js";
import { ask, channel, follow, post } from "./server.js";
import { stepsOfThisTab } from "./steps.js";

const FIRST_RUN = " (a first run also compiles, once)";
const UNREADABLE = "That cannot be read. Choose a file, not a folder.";
const isModel = (file) => file.name.endsWith(".untaught");

export async function startFile(openTab) {
  const [working, found] = [one("#working"), one("#found")];
  const steps = stepsOfThisTab();
  const preview = previewOn(one("#preview"));
  const command = channel("work/command", (answer) => say(one("#command"), answer.command), tell);
  let work = new AbortController();
  let copying = null;
  let shown = null; // the result on the page, and its step
  let isCurrent = false;
  let released = Promise.resolve(); // of the pointer: a click or a drag must not lose its element

  const form = formIn(one("#workbench"), {
    onChange: (change) => take(steps.change(change)),
    onSlide: (weight) => shown?.previews && preview.show({ step: shown.step, ...weight }),
  });
  const result = resultIn(found, {
    mark: (name, value) => take(steps.change({ kind: "mark", shown: shown.step, name, value })),
    edit: (name, value) => isCurrent && take(steps.change({ kind: "edit", shown: shown.step, name, value }), { isEdit: true }),
    compare: (sides) => ask("work/compare", { step: steps.id(), shown: shown.step, ...sides }).catch(tell),
    async name(name, value) {
      await steps.change({ kind: "name", shown: shown.step, name, value }).catch(tell);
      if (isCurrent) command.send({ step: steps.id() });
    },
    named: () => isCurrent && show({ isQuiet: true }),
  });

  function tell(error, mend = null) {
    one("#file-problem").hidden = !error;
    say(one("#file-problem span"), error?.message);
    Object.assign(one("#anyway"), { hidden: !mend, onclick: mend });
    if (error) form.reveal(error.message);
  }

  function showWork(text, isRunning = true) {
    showProgress(working, text);
    one("progress", working).hidden = one("#cancel").hidden = !isRunning;
    one("#retry").hidden = isRunning;
  }

  // A result that does not follow from the settings beside it is dimmed, and cannot be downloaded or edited.
  function markCurrent(isSo) {
    isCurrent = isSo;
    found.ariaBusy = !isSo;
    for (const button of all("[data-download], [data-edit], #merge")) button.disabled = !isSo;
  }

  // A change that is refused leaves the work as it was, and the form goes back to that.
  async function take(change, options) {
    markCurrent(false);
    tell(null);
    await change.catch(tell);
    show(options);
  }

  // New work ends the work before it: hanging up makes the server stop, and nothing more of it is shown.
  async function show({ isQuiet, isEdit } = {}) {
    work.abort();
    const { signal } = (work = new AbortController());
    command.drop();
    if (!isQuiet) showWork("Starting");
    one("#welcome").hidden = true;
    one("#workbench").hidden = false;
    try {
      do await steps.settled();
      while (!(await drawStep(steps.id(), signal, isQuiet)));
    } catch (error) {
      if (signal.aborted) return;
      tell(error);
      markCurrent(false);
      say(one("#wanted"), "These settings give no result. Change them, or undo.");
      if (isEdit) steps.undo({ forGood: true }).then(() => show(), tell);
    }
    preview.hide();
    working.hidden = !copying;
  }

  // Whether the step was drawn. It is not if a name was typed meanwhile.
  async function drawStep(step, signal, isQuiet) {
    let isCompiling = false;
    for await (const news of follow("work/show", { step }, signal)) {
      if (news.form) await released;
      if (news.result) await result.mayReplace(news.result, () => steps.isAt(step));
      signal.throwIfAborted();
      if (news.error) throw new Error(news.error);
      isCompiling ||= news.compiling;
      if (news.stage && !isQuiet) showWork(news.stage + (isCompiling ? FIRST_RUN : ""));
      if (news.share) one("progress", working).value = news.share;
      if (news.form && steps.isAt(step)) form.draw(news.form);
      if (news.subject) {
        say(one("#wanted"), news.wanted);
        if (news.subject !== shown?.subject || news.wanted) found.hidden = true;
        if (news.is_workbook && news.subject !== shown?.subject) one("#as-read").open = true;
      }
      if (news.result && !steps.isAt(step)) return false;
      if (news.result) {
        shown = { ...news.result, step };
        found.hidden = false;
        result.draw(news.result);
        markCurrent(true);
      }
    }
    return true;
  }

  // Nothing on the page changes until the server has taken the file.
  async function send(file, query) {
    tell(null);
    showWork(`Reading ${file.name}`);
    const { signal } = (copying = new AbortController());
    work.abort(); // or else the file would wait for it
    try {
      if (file.size > settings.upload.most) throw new Error(settings.upload.refusal);
      await file.slice(0, 1).arrayBuffer().catch(() => Promise.reject(new Error(UNREADABLE)));
      await steps.upload(file, query, signal);
      markCurrent(false);
      return true;
    } catch (error) {
      if (!signal.aborted) tell(error, error.mayMend && (() => open([file], { anyway: "yes" })));
      return false;
    } finally {
      copying = null;
      working.hidden = true;
    }
  }

  // A table, a saved model for the table at hand, or one of each.
  async function open(files, query = {}) {
    const [models, tables] = query.use ? [[], files] : [files.filter(isModel), files.filter((file) => !isModel(file))];
    if (tables.length > 1 || models.length > 1) {
      return tell(new Error(`That is ${files.length} files. Drop one table at a time, or a table with a saved model.`));
    }
    if (!tables.length && !steps.id()) return tell(new Error("That is a saved model. Drop the new rows first, or both together."));
    const isTaken = !tables.length || (await send(tables[0], query));
    if (isTaken && models.length) await send(models[0], { use: "model" });
    if (steps.id() && !isCurrent) show();
    listEarlierWork();
  }

  async function listEarlierWork() {
    const buttons = (await ask("work/latest", { step: steps.id() })).map(({ step, name }) =>
      made("button", { onclick: () => take(steps.goTo(step)).then(listEarlierWork) }, name),
    );
    one("#earlier-work").replaceChildren(one("#earlier-work span"), ...buttons);
    one("#earlier-work").hidden = !buttons.length;
  }

  async function download(button) {
    const file = button.dataset.download;
    button.ariaBusy = true;
    try {
      await steps.settled();
      const href = URL.createObjectURL(await (await post("work/download", { step: steps.id(), file })).blob());
      made("a", { href, download: file }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      tell(error);
    }
    button.ariaBusy = false;
  }

  awaitFiles({ open, fail: tell, onDrop: openTab });
  found.addEventListener("click", ({ target }) => target.dataset.download && download(target));
  one("#undo").addEventListener("click", () => take(steps.undo()).then(listEarlierWork));
  one("#redo").addEventListener("click", () => take(steps.redo()).then(listEarlierWork));
  one("#dismiss").addEventListener("click", () => tell(null));
  one("#retry").addEventListener("click", () => show());
  one("#cancel").addEventListener("click", () => {
    if (copying) return copying.abort();
    work.abort();
    preview.hide();
    showWork("Cancelled.", false);
    one("#retry").focus();
  });
  one("#workbench").addEventListener("pointerdown", ({ target, button }) => {
    if (button || target.closest("select")) return; // an open list keeps the release to itself
    released = new Promise((resume) => {
      for (const kind of ["pointerup", "pointercancel"]) addEventListener(kind, () => setTimeout(resume), { once: true });
    }).then(() => isCurrent && preview.hide());
  });
  one("#columns-part").open = innerWidth > 900;

  const kept = sessionStorage.getItem("step");
  if (kept) await steps.goTo(kept, true).then(() => void show(), (error) => (sessionStorage.removeItem("step"), tell(error)));
  await listEarlierWork();
}
