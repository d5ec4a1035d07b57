// Where this tab is in the work that the server keeps. The tab holds only the step's id, which outlives a reload.
import { one, say } from "./page.js";
import { ask } from "./server.js";

export function stepsOfThisTab() {
  let current = null;
  let undone = JSON.parse(sessionStorage.getItem("undone") ?? "[]");
  let queue = Promise.resolve();
  let nWaiting = 0;

  function arrive(at, ahead) {
    [current, undone] = [at, ahead];
    sessionStorage.setItem("step", at.step);
    sessionStorage.setItem("undone", JSON.stringify(undone));
    say(one("#file-name"), at.name);
    Object.assign(one("#undo"), { disabled: !at.earlier, title: at.earlier ? `Undo ${at.deed}` : "" });
    Object.assign(one("#redo"), { disabled: !undone.length, title: undone.length ? `Redo ${undone.at(-1).deed}` : "" });
  }

  // Each change builds on the one before, so they go one at a time.
  function inTurn(task) {
    nWaiting += 1;
    const done = queue.then(task).finally(() => (nWaiting -= 1));
    queue = done.catch(() => {});
    return done;
  }

  addEventListener("beforeunload", (event) => nWaiting && event.preventDefault());

  return {
    id: () => current?.step,
    isAt: (step) => !nWaiting && current?.step === step,
    settled: () => queue,
    change: (change) => inTurn(async () => arrive(await ask("work/change", { ...change, step: current.step }), [])),
    goTo: (step, keepsUndone) => inTurn(async () => arrive(await ask("work/step", { step }), keepsUndone ? undone : [])),
    undo: ({ forGood } = {}) =>
      inTurn(async () => current.earlier && arrive(await ask("work/step", { step: current.earlier }), forGood ? [] : [...undone, current])),
    redo: () => inTurn(() => undone.length && arrive(undone.at(-1), undone.slice(0, -1))),
    upload: (file, query, signal) =>
      inTurn(async () => {
        const asked = new URLSearchParams({ name: file.name, ...query, ...(current && { step: current.step }) });
        const answer = await ask(`file?${asked}`, file, signal);
        if (answer.refusal) throw Object.assign(new Error(answer.refusal), { mayMend: answer.may_mend });
        arrive(answer, []);
      }),
  };
}
