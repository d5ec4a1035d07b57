// Shapes: the drawing pad, and each method's answer beside it.
import { all, colour, dot, one, say, setSlider, settings, showVerdict, surface } from "./page.js";
import { channel, complain } from "./server.js";

const SPRAY = { points: 4, radius: 0.035, spacing: 0.012 };
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEY_STEP = 0.04;
const inSquare = (value) => Number(Math.min(Math.max(value, 0), 1).toFixed(5));

export function startShapes() {
  const pad = one("#pad");
  let shape = "rings";
  let seed = 0;
  let points = [];
  let nib = [0.5, 0.5];
  let isDrawing = false;

  const repaintPad = surface(pad, (pen, side) => {
    paintPoints(pen, side, points);
    if (!pad.matches(":focus-visible")) return;
    dot(pen, nib[0] * side, (1 - nib[1]) * side, SPRAY.radius * side, `${colour(0)}55`);
  });
  const rivals = new Map(all(".rival").map((panel) => [panel.dataset.method, rivalIn(panel)]));

  // The groups come at once and their verdicts a moment later. Both are for the newest question, or are not shown.
  const showAnswers = (answers, question, isNewest) => {
    if (isNewest) for (const [method, answer] of Object.entries(answers)) rivals.get(method).show(question.points, answer);
  };
  const fail = (error) => {
    complain(error);
    judging.drop();
    for (const rival of rivals.values()) rival.show(points, { found: "No answer", sentence: "Move a slider to try again." });
  };
  const judging = channel("shape/verdicts", showAnswers, fail);
  const grouping = channel("shape/groups", (answers, question, isNewest) => {
    if (isNewest) judging.send(question); // first, so that the server works while the page paints
    showAnswers(answers, question, true);
  }, fail);
  const drawing = channel("shape", (answer, question) => {
    if (question.setsK) setSlider(one("#shape-k"), answer.k > 1 ? answer.k : 3);
    ({ points } = answer);
    compare();
  }, fail);

  function compare() {
    const areEnough = points.length >= settings.points.fewest;
    judging.drop();
    if (areEnough) grouping.send({ points, k: one("#shape-k").valueAsNumber });
    else grouping.drop();
    showPad();
    for (const rival of rivals.values()) areEnough ? rival.wait() : rival.show(points, {});
  }

  function showPad() {
    repaintPad();
    for (const button of all("[data-shape]")) button.ariaPressed = button.dataset.shape === shape;
    one("#n-points").disabled = !shape;
    one("#blur").disabled = !shape || shape === "box";
    pad.classList.toggle("drawable", !shape);
    const hint = shape ? "Press a shape again for new points." : "Drag to spray points, or use the arrow keys and Space.";
    const isFull = !shape && points.length >= settings.points.most;
    say(one("#pad-hint"), isFull ? "The pad is full. Press Draw to clear it." : hint);
  }

  function fetchShape(setsK) {
    drawing.send({ shape, seed, setsK, n: one("#n-points").valueAsNumber, blur: one("#blur").valueAsNumber });
  }

  function choose(chosen) {
    seed = chosen === shape ? seed + 1 : 0;
    shape = chosen;
    if (shape) return fetchShape(true);
    drawing.drop();
    points = [];
    compare();
  }

  function spray(count) {
    drawing.drop();
    shape = "";
    const drops = Array.from({ length: Math.min(count, settings.points.most - points.length) }, () => {
      const [angle, reach] = [2 * Math.PI * Math.random(), SPRAY.radius * Math.sqrt(-Math.log(1 - Math.random()) / 2)];
      return [inSquare(nib[0] + reach * Math.cos(angle)), inSquare(nib[1] + reach * Math.sin(angle))];
    });
    points = [...points, ...drops];
    showPad();
  }

  function under({ clientX, clientY }) {
    const box = pad.getBoundingClientRect();
    return [(clientX - box.left) / box.width, (box.bottom - clientY) / box.height].map(inSquare);
  }

  pad.addEventListener("pointerdown", (event) => {
    if (event.button || (shape && event.pointerType === "touch")) return; // a finger on a shape is scrolling the page
    pad.setPointerCapture(event.pointerId);
    [isDrawing, nib] = [true, under(event)];
    spray(2 * SPRAY.points);
  });
  pad.addEventListener("pointermove", (event) => {
    if (!isDrawing) return;
    const [from, to] = [nib, under(event)];
    const steps = Math.floor(Math.hypot(to[0] - from[0], to[1] - from[1]) / SPRAY.spacing);
    for (let step = 1; step <= steps; step++) {
      nib = from.map((start, axis) => start + ((to[axis] - start) * step) / steps);
      spray(SPRAY.points);
    }
  });
  pad.addEventListener("lostpointercapture", () => {
    isDrawing = false;
    compare();
  });
  pad.addEventListener("keydown", (event) => {
    if (event.key in KEYS) nib = nib.map((at, axis) => inSquare(at + KEY_STEP * KEYS[event.key][axis]));
    else if (event.key === " " || event.key === "Enter") {
      spray(5 * SPRAY.points);
      compare();
    } else return;
    event.preventDefault();
    repaintPad();
  });
  for (const change of ["focus", "blur"]) pad.addEventListener(change, repaintPad);
  for (const button of all("[data-shape]")) button.addEventListener("click", () => choose(button.dataset.shape));
  for (const slider of all("#n-points, #blur")) slider.addEventListener("input", () => fetchShape(false));
  one("#shape-k").addEventListener("input", compare);
  one("#tab-shapes").addEventListener("open", () => fetchShape(true), { once: true });
}

function rivalIn(panel) {
  let shown = { points: [] };
  const repaint = surface(one("canvas", panel), (pen, side) => paintPoints(pen, side, shown.points, shown.labels));
  return {
    wait() {
      panel.ariaBusy = true;
    },
    show(points, { labels: groups, colours, found, kind, sentence }) {
      const labels = groups?.map((label) => colours[label] ?? -1);
      const isPainted = shown.points === points && String(shown.labels) === String(labels);
      shown = { points, labels };
      if (!isPainted) repaint();
      one(".found", panel).textContent = found ?? "Needs more points";
      if (labels && !kind) return; // its verdict is on the way
      showVerdict(one(".badge", panel), kind);
      one(".reason", panel).textContent = sentence ?? "";
      panel.ariaBusy = false;
    },
  };
}

function paintPoints(pen, side, points, labels) {
  const radius = Math.max(side / (points.length < 800 ? 115 : 160), 1.3);
  points.forEach(([x, y], at) => dot(pen, x * side, (1 - y) * side, radius, labels ? colour(labels[at]) : "#4b5563"));
}
