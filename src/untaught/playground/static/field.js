// Painting the range. Every position and label comes from the server.
import { colour, dot, settings, surface } from "./page.js";

const { ink } = settings.colours;
const [[left, near], , [right, far]] = settings.field;
const WINE = "#882255";
const FLIGHT = 380;
const VOLLEY = 260;
const GLIDE = 450;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");
const between = (from, to, share) => from.map((value, axis) => value + (to[axis] - value) * share);

export function fieldOn(canvas) {
  let scene = null;
  let before = null;
  let changedAt = 0;
  let frame = 0;
  const progress = (duration, delay = 0) =>
    stillness.matches ? 1 : 1 - (1 - Math.min(Math.max((performance.now() - changedAt - delay) / duration, 0), 1)) ** 2;

  const repaint = surface(canvas, (pen, width, height) => {
    const unit = width / (right - left);
    const place = ([x, y]) => [(x - left) * unit, ((far - y) / (far - near)) * height];
    const archer = place([0, near]);
    paintGround(pen, archer, unit);
    if (!scene) return;
    const glides = scene.isStepping && before?.centres?.length === scene.centres.length;
    const centres = scene.centres?.map((to, at) => place(glides ? between(before.centres[at], to, progress(GLIDE)) : to));
    const arrows = scene.arrows.map(place);
    if (scene.settled) scene.territories.forEach((corners, label) => paintTerritory(pen, corners.map(place), label));
    else if (scene.labels) paintSpokes(pen, arrows, scene.labels, centres);
    paintBow(pen, archer, place(scene.aim), unit, scene.tension);

    const radius = Math.max(unit * (arrows.length < 200 ? 0.62 : arrows.length < 800 ? 0.46 : 0.33), 1.8);
    const landed = before?.arrows.length ?? 0;
    arrows.forEach((spot, at) => {
      const flown = at < landed ? 1 : progress(FLIGHT, (VOLLEY * (at - landed)) / (arrows.length - landed));
      if (flown < 1) paintFlight(pen, between(archer, spot, Math.max(flown - 0.07, 0)), between(archer, spot, flown));
      else if (scene.isRevealed) paintKind(pen, spot, radius, scene.kinds[at]);
      else dot(pen, ...spot, radius, scene.labels ? colour(scene.labels[at]) : "#4b5563");
    });
    if (scene.isRevealed) scene.causes.forEach((cause, kind) => paintCause(pen, place(cause), 8 * unit, kind));
    centres?.forEach((centre, label) => paintCentre(pen, centre, Math.max(1.2 * unit, 5.5), label));
  });

  function animate() {
    repaint();
    const isMoving = scene.isStepping || scene.arrows.length > (before?.arrows.length ?? 0);
    if (isMoving && progress(FLIGHT + VOLLEY) < 1) frame = requestAnimationFrame(animate);
  }

  return (next) => {
    [before, scene, changedAt] = [scene, next, performance.now()];
    cancelAnimationFrame(frame);
    animate();
  };
}

function stroke(pen, style, width, trace, dashes = []) {
  Object.assign(pen, { strokeStyle: style, lineWidth: width, lineCap: "round" });
  pen.setLineDash(dashes);
  pen.beginPath();
  trace();
  pen.stroke();
}

function line(pen, ...corners) {
  pen.moveTo(...corners[0]);
  for (const corner of corners.slice(1)) pen.lineTo(...corner);
}

function paintGround(pen, archer, unit) {
  for (let reach = 20; reach < 120; reach += 20) {
    stroke(pen, "#dfe7d8", 1, () => pen.arc(...archer, reach * unit, Math.PI, 0));
  }
}

function paintTerritory(pen, corners, label) {
  if (!corners.length) return;
  stroke(pen, "#fff", 3, () => line(pen, ...corners, corners[0]));
  pen.fillStyle = `${colour(label)}1f`;
  pen.fill();
}

function paintSpokes(pen, arrows, labels, centres) {
  const faintness = arrows.length < 400 ? "55" : "22";
  arrows.forEach((spot, at) => stroke(pen, colour(labels[at]) + faintness, 1, () => line(pen, spot, centres[labels[at]])));
}

function paintBow(pen, archer, aim, unit, tension) {
  const [x, y] = aim;
  stroke(pen, "#9aa793", 1, () => line(pen, archer, aim), [3, 5]);
  stroke(pen, "#6c7a66", 1.5, () => {
    pen.arc(x, y, 5, 0, 2 * Math.PI);
    line(pen, [x - 9, y], [x + 9, y]);
    line(pen, [x, y - 9], [x, y + 9]);
  });
  pen.save();
  pen.translate(...archer);
  pen.rotate(Math.atan2(x - archer[0], archer[1] - y));
  pen.scale(0.8 * unit, 0.8 * unit);
  const nock = -5 + (4 * tension) / 100;
  stroke(pen, "#6c7a66", 0.2, () => line(pen, [-5.5, -5.5], [0, nock], [5.5, -5.5]));
  stroke(pen, "#8a5a2b", 0.7, () => {
    pen.moveTo(-5.5, -5.5);
    pen.quadraticCurveTo(0, -11, 5.5, -5.5);
  });
  stroke(pen, ink, 0.3, () => {
    line(pen, [0, nock], [0, nock - 9]);
    line(pen, [-0.8, nock - 7.6], [0, nock - 9], [0.8, nock - 7.6]);
  });
  pen.restore();
}

function paintFlight(pen, tail, head) {
  stroke(pen, ink, 1.5, () => line(pen, tail, head));
}

// Kinds have shapes, and colours that no group has. The page's key shows the same three.
function paintKind(pen, [x, y], radius, kind) {
  if (kind === 0) return dot(pen, x, y, radius, ink);
  if (kind === 1) stroke(pen, ink, 2, () => pen.rect(x - 0.9 * radius, y - 0.9 * radius, 1.8 * radius, 1.8 * radius));
  else {
    pen.beginPath();
    line(pen, [x, y - 1.3 * radius], [x + 1.2 * radius, y + 0.9 * radius], [x - 1.2 * radius, y + 0.9 * radius]);
  }
  pen.fillStyle = kind === 1 ? "#fff" : WINE;
  pen.fill();
}

function paintCause(pen, centre, radius, kind) {
  stroke(pen, kind === 2 ? WINE : ink, 1.5, () => pen.arc(...centre, radius, 0, 2 * Math.PI), [5, 5]);
}

function paintCentre(pen, centre, radius, label) {
  dot(pen, ...centre, radius + 2, ink);
  dot(pen, ...centre, radius, "#fff");
  dot(pen, ...centre, radius - 2.5, colour(label));
}
