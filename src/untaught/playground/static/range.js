// The range: its controls, and the words that say what to try next.
import { fieldOn } from "./field.js";
import { all, colour, counted, drawCharts, fill, made, one, say, setSlider, settings, showVerdict } from "./page.js";
import { channel, complain } from "./server.js";

const ENOUGH = 60; // with fewer arrows, even wide gaps seldom count as evidence
const value = (id) => one(`#${id}`).valueAsNumber;

export function startRange() {
  const paint = fieldOn(one("#field"));
  const evidence = one("#range-evidence");
  const state = { shots: [], seed: 3, isGrouped: false, move: null, start: 0 };
  const nArrows = () => state.shots.reduce((sum, shot) => sum + shot.count, 0);
  let asked = null;
  let shown = null;
  let verdict = null;
  let judged = "";
  let hasFailed = false;

  const field = channel("range", showShot, fail);
  const judging = channel("range/verdict", showEvidence, fail);
  const elbow = channel("range/elbow", (charts) => drawCharts(charts, evidence), fail);

  function showShot(answer, question, isNewest) {
    shown = { ...answer, tension: question.tension, isStepping: question.move !== null };
    if (isNewest && answer.settled && !hasFailed) judge(question);
    showField();
  }

  function showEvidence(answer, question, isNewest) {
    verdict = answer.kind;
    evidence.hidden = false;
    fill(one("#range-verdict"), answer.html);
    drawCharts(answer.charts, evidence);
    markStale(!isNewest);
    if (isNewest) elbow.send(question);
    showWords();
  }

  function dropVerdict() {
    judging.drop();
    elbow.drop();
    [verdict, judged, evidence.hidden] = [null, "", true];
  }

  // The verdict that is shown would be of other arrows, or other groups.
  function fail(error) {
    complain(error);
    dropVerdict();
    hasFailed = true;
    showWords();
  }

  function judge(question) {
    const about = { ...question, direction: 0, tension: 0 }; // the aim moves no arrow that has landed
    if (judged === JSON.stringify(about)) return;
    judged = JSON.stringify(about);
    markStale(true);
    judging.send(about);
  }

  function markStale(isStale) {
    for (const part of [evidence, one("#range-badge")]) part.ariaBusy = isStale;
  }

  function update() {
    const { shots, seed, move, start } = state;
    const k = state.isGrouped ? Math.min(value("range-k"), nArrows()) : null;
    asked = { shots, seed, move, start, k, together: value("together"), ...aim() };
    hasFailed = false;
    field.send(asked);
    if (k && move === null) judge(asked);
    else dropVerdict();
    one("#finding").disabled = one("#doubting").disabled = !nArrows();
    one("#field-full").hidden = nArrows() < settings.arrows.most;
    for (const button of all("[data-shoot]")) button.disabled = !one("#field-full").hidden;
  }

  function aim() {
    return { direction: value("direction"), tension: value("tension") };
  }

  function showField() {
    paint({ ...shown, isRevealed: one("#reveal").checked });
    one("#step").textContent = !shown.isStepping ? "Move by move" : shown.settled ? "Another start" : "Next move";
    one("#step").classList.toggle("primary", Boolean(shown.stuck));
    one("#find").classList.toggle("primary", !shown.stuck);
    showKey();
    one("#purity").hidden = !(one("#reveal").checked && shown.purity);
    if (shown.purity) {
      one("#purity b").textContent = shown.purity.text;
      one("#purity .bar span").style.width = `${100 * shown.purity.share}%`;
    }
    showWords();
  }

  function showKey() {
    const swatch = (label) => made("span", { className: "dot", style: `background: ${colour(label)}` });
    one("#group-key").hidden = !shown.centres;
    one("#group-key span").replaceChildren(...(shown.centres ?? []).flatMap((_, label) => [swatch(label), label]));
    one("#kind-key").hidden = !one("#reveal").checked;
  }

  function showWords() {
    if (!shown) return;
    const count = counted(shown.arrows.length, "arrow");
    const groups = shown.settled ? counted(shown.centres.length, "group") : "";
    say(one("#arrow-count"), count);
    say(one("#kmeans-badge"), groups && `k-means: ${groups}`);
    showVerdict(one("#range-badge"), verdict, "verdict: ");
    one("#field").ariaLabel = `A field with ${count}${groups && ` in ${groups}`}`;
    say(one("#narration"), [shown.sentence, advice()].filter(Boolean).join(" "));
  }

  function advice() {
    const count = shown.arrows.length;
    if (hasFailed) return "The last change got no answer, so there is no verdict. Press Find the groups to try again.";
    if (!count) return "The field is empty. Shoot some arrows.";
    if (!shown.centres) return count < ENOUGH ? "Keep shooting. Do you see a pattern yet?" : "Now press Find the groups.";
    if (shown.stuck) return "The start is at fault. Press Another start.";
    if (!verdict) return "";
    if (shown.centres.length === 1) return "One group has no border to judge: ask for two or more.";
    if (count < ENOUGH && verdict !== "distinct") return "A few arrows prove little: shoot more.";
    if (verdict === "none") return "But this time, there is no evidence that they are real.";
    const aims = new Set(state.shots.map((shot) => `${shot.direction} ${shot.tension}`));
    if (aims.size > 1) return "You moved your aim between shots, and that is a cause too.";
    if (!one("#reveal").checked) return "Is it right? Reveal the hidden kinds.";
    return verdict === "distinct" ? "Now push the causes together, and watch the verdict." : "Try another k, or push on.";
  }

  function change(changes) {
    Object.assign(state, changes);
    update();
  }

  function shoot(count) {
    const shot = { ...aim(), count: Math.min(count, settings.arrows.most - nArrows()) };
    change({ shots: [...state.shots, shot], move: null });
  }

  function step() {
    const goesOn = state.move !== null && !(shown?.isStepping && shown.settled);
    if (!goesOn) shown = shown && { ...shown, settled: false };
    change({ isGrouped: true, move: goesOn ? state.move + 1 : 0, start: state.start + !goesOn });
  }

  function clear() {
    one("#reveal").checked = false;
    setSlider(one("#together"), 0);
    change({ shots: [], seed: state.seed + 1, isGrouped: false, move: null });
  }

  for (const button of all("[data-shoot]")) button.addEventListener("click", () => shoot(Number(button.dataset.shoot)));
  for (const slider of all("#direction, #tension")) {
    slider.addEventListener("input", () => field.send({ ...asked, ...aim() }));
  }
  one("#together").addEventListener("input", () => change({ move: null }));
  one("#range-k").addEventListener("input", () => change({ isGrouped: true, move: null }));
  one("#find").addEventListener("click", () => change({ isGrouped: true, move: null }));
  one("#step").addEventListener("click", step);
  one("#clear-field").addEventListener("click", clear);
  one("#reveal").addEventListener("change", () => shown && showField());
  update();
}
