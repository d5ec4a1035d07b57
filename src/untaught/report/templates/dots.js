"use strict";
// Dots on a canvas, at one scale along both axes. A drag zooms, and a double click goes back.
// `look` has `fill(at)`, which is null for a blank, `shape(at)`, and `chosen`: the dots that stand out, or null.
function dotField(holder, { x, y, ringed, names }) {
  const REACH = 14; // pixels from the pointer to a dot
  const MOST_MARKED = 20; // so few chosen dots would be lost without a mark around each
  const OUTLINES = [null, [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]], [[-1, -1], [1, -1], [1, 1], [-1, 1]], [[0, -1.3], [1.2, 1], [-1.2, 1]]];
  const everyDot = [...x.keys()];
  const canvas = made("canvas");
  const pen = canvas.getContext("2d", { willReadFrequently: true }); // without a GPU, many small dots are quicker
  const frame = made("div", { className: "zoom-frame", hidden: true });
  const tags = names.map(({ text }) => made("span", { className: "annotation" }, text));
  holder.append(canvas, ...tags, frame);

  const ends = (values) => [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const whole = [ends(x), ends(y)];
  let view = whole;
  let look, width, height, unit, middle;

  const spotOf = (across, up) => [width / 2 + (across - middle[0]) * unit, height / 2 - (up - middle[1]) * unit];
  const placeOf = ([left, top]) => [middle[0] + (left - width / 2) / unit, middle[1] - (top - height / 2) / unit];
  const spot = (at) => spotOf(x[at], y[at]);

  function pointer({ clientX, clientY }) {
    const { left, top } = canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  function outline(at, radius, shape = 0) {
    const [left, top] = spot(at);
    pen.beginPath();
    if (!shape) pen.arc(left, top, radius, 0, 2 * Math.PI);
    else for (const [across, down] of OUTLINES[shape]) pen.lineTo(left + across * radius, top + down * radius);
  }

  function ring(at, radius, colour, thickness) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: thickness });
    outline(at, radius);
    pen.stroke();
  }

  function paintDot(at, radius) {
    const fill = look.fill(at);
    if (fill) {
      pen.fillStyle = fill;
      outline(at, radius, look.shape(at) % OUTLINES.length);
      pen.fill();
      return;
    }
    const [left, top] = spot(at);
    Object.assign(pen, { strokeStyle: "#c2185b", lineWidth: 1.6 });
    pen.beginPath();
    for (const side of [-1, 1]) {
      pen.moveTo(left - radius - 1, top - side * (radius + 1));
      pen.lineTo(left + radius + 1, top + side * (radius + 1));
    }
    pen.stroke();
  }

  // A few blanks lie on top, where they can be found, and many lie beneath.
  function paintDots(dots, radius, opacity) {
    const blanks = dots.filter((at) => !look.fill(at));
    const others = dots.filter((at) => look.fill(at));
    const areFew = blanks.length < dots.length / 10;
    pen.globalAlpha = opacity / 3;
    if (!areFew) for (const at of blanks) paintDot(at, radius);
    pen.globalAlpha = opacity;
    for (const at of others) paintDot(at, radius);
    pen.globalAlpha = 1;
    if (areFew) for (const at of blanks) paintDot(at, Math.max(radius, 3));
  }

  function paint() {
    ({ clientWidth: width, clientHeight: height } = holder);
    if (!width || !look) return;
    const sharpness = Math.max(devicePixelRatio, 1.5); // enough for paper too
    Object.assign(canvas, { width: width * sharpness, height: height * sharpness });
    pen.scale(sharpness, sharpness);
    middle = view.map(([low, high]) => (low + high) / 2);
    unit = Math.min(...[width, height].map((side, axis) => (side - 28) / (view[axis][1] - view[axis][0] || 1)));
    const isInside = ([left, top]) => left >= 0 && left <= width && top >= 0 && top <= height;
    const seen = everyDot.filter((at) => isInside(spot(at)));
    const radius = Math.min(4.5, Math.max(1.2, 0.22 * Math.sqrt((width * height) / seen.length)));
    const opacity = seen.length < 1500 ? 0.8 : 0.65;
    const chosen = look.chosen && new Set(look.chosen);
    pen.fillStyle = "#d5d9e0";
    for (const at of chosen ? seen : []) {
      outline(at, radius);
      pen.fill();
    }
    paintDots(look.chosen ?? seen, radius, opacity);
    for (const at of ringed) {
      pen.globalAlpha = !chosen || chosen.has(at) ? 1 : 0.12;
      paintDot(at, radius + 1.5);
      ring(at, radius + 2.5, "#000", 1.5);
    }
    pen.globalAlpha = 1;
    for (const at of chosen?.size <= MOST_MARKED ? chosen : []) {
      paintDot(at, 5);
      ring(at, 11, "#1c2430", 2.5);
    }
    tags.forEach((tag, at) => {
      const [left, top] = spotOf(names[at].x, names[at].y);
      Object.assign(tag.style, { left: `${(100 * left) / width}%`, top: `${(100 * top) / height}%` });
    });
  }

  function zoom(to) {
    view = to;
    paint();
  }

  // A finger on the map must still scroll the page, so only a mouse zooms.
  let start = null;
  const dragged = (event) => pointer(event).map((end, axis) => [Math.min(end, start[axis]), Math.max(end, start[axis])]);
  canvas.addEventListener("pointerdown", (event) => {
    if (event.pointerType !== "mouse" || event.button) return;
    start = pointer(event);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!start) return;
    const [[left, right], [top, bottom]] = dragged(event);
    frame.style.inset = `${top}px ${width - right}px ${height - bottom}px ${left}px`;
    frame.hidden = right - left < REACH || bottom - top < REACH;
  });
  canvas.addEventListener("pointerup", (event) => {
    if (start && !frame.hidden) {
      const [[left, right], [top, bottom]] = dragged(event);
      const [low, high] = [placeOf([left, bottom]), placeOf([right, top])];
      zoom([[low[0], high[0]], [low[1], high[1]]]);
    }
    start = null;
    frame.hidden = true;
  });
  canvas.addEventListener("dblclick", () => zoom(whole));
  new ResizeObserver(paint).observe(holder);

  return {
    spot,
    show(next, { zoomsOut = false } = {}) {
      look = next;
      zoom(zoomsOut ? whole : view);
    },
    // The dot under the pointer, if any. A chosen one goes before those that it covers.
    near(event) {
      const [across, up] = placeOf(pointer(event));
      const gap = (at) => (x[at] - across) ** 2 + (y[at] - up) ** 2;
      const nearest = (dots) => dots.filter((at) => gap(at) <= (REACH / unit) ** 2).sort((a, b) => gap(a) - gap(b))[0];
      return nearest(look.chosen ?? []) ?? nearest(everyDot);
    },
  };
}
