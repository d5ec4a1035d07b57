// The map under a weight that is being dragged. It floats beside the slider, as the report's own map may be far down.
import { colour, dot, surface } from "./page.js";
import { channel } from "./server.js";

export function previewOn(canvas) {
  let shown = { points: [] };
  const repaint = surface(canvas, (pen, width, height) => {
    const { points, labels } = shown;
    const [[left, right], [low, high]] = [0, 1].map((axis) => {
      const values = points.map((point) => point[axis]);
      return [Math.min(...values), Math.max(...values)];
    });
    const unit = 0.8 * Math.min(width / (right - left), height / (high - low));
    points.forEach(([x, y], at) => {
      const spot = [width / 2 + (x - (left + right) / 2) * unit, height / 2 - (y - (low + high) / 2) * unit];
      dot(pen, ...spot, points.length < 1500 ? 3.5 : 2.2, `${colour(labels[at])}b0`);
    });
  });
  const asking = channel("work/preview", (answer) => {
    shown = answer;
    canvas.hidden = false;
    repaint();
  });
  return {
    show: asking.send,
    hide() {
      asking.drop();
      canvas.hidden = true;
    },
  };
}
