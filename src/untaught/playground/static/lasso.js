// Drawing round some dots of the map. A canvas takes the pointer meanwhile, so that the map neither zooms nor scrolls.
import { made, one, settings } from "./page.js";

export function lassoOn(section, onCaught) {
  const button = made("button", { id: "lasso", textContent: "Lasso", ariaPressed: false });
  const canvas = made("canvas", { className: "lasso", hidden: true });
  const pen = canvas.getContext("2d");
  let loop = null;

  function turn(isOn) {
    canvas.hidden = !(button.ariaPressed = isOn);
    Object.assign(canvas, { width: canvas.clientWidth, height: canvas.clientHeight });
    button.textContent = isOn ? "Draw round some dots" : "Lasso";
  }

  button.addEventListener("click", () => turn(canvas.hidden));
  canvas.addEventListener("pointerdown", ({ pointerId, offsetX, offsetY }) => {
    canvas.setPointerCapture(pointerId);
    (loop = new Path2D()).moveTo(offsetX, offsetY);
  });
  canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
    if (!loop) return;
    loop.lineTo(offsetX, offsetY);
    pen.reset();
    Object.assign(pen, { strokeStyle: settings.colours.ink, fillStyle: `${settings.colours.ink}18`, lineWidth: 1.5 });
    pen.fill(loop);
    pen.stroke(loop);
  });
  canvas.addEventListener("pointerup", () => {
    const rows = loop ? section.chooseDots((left, top) => pen.isPointInPath(loop, left, top)) : [];
    loop = null;
    turn(!rows.length);
    if (rows.length) onCaught(rows);
  });
  one(".controls", section).append(button);
  one("#chart-map", section).append(canvas);
}
