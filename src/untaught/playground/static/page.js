// What every tab shares: finding elements, and drawing what the server sent.
export { counted, made } from "./report.js";
export const settings = JSON.parse(document.getElementById("settings").textContent);
export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const colour = (label) =>
  label < 0 ? settings.colours.grey : settings.colours.palette[label % settings.colours.palette.length];

// An element with nothing to say is hidden.
export function say(element, text) {
  if (element.textContent !== (text || "")) element.textContent = text || "";
  element.hidden = !text;
}

export function showVerdict(badge, kind, prefix = "") {
  say(badge, kind && prefix + kind);
  badge.className = `badge verdict-badge verdict ${kind ?? ""}`; // the report's classes give its colour
}

export function showProgress(notice, text, share) {
  notice.hidden = false;
  say(one("span", notice), text);
  if (share) one("progress", notice).value = share;
  else one("progress", notice).removeAttribute("value");
}

export function setSlider(slider, value) {
  slider.value = value;
  const output = one("output", slider.parentElement);
  if (output) output.value = Number(slider.value).toLocaleString("en");
}

// `html` comes from the report's templates, which escape users' text. Charts that are already drawn are kept.
export function fill(element, html) {
  const drawn = new Map(all(".chart", element).map((chart) => [chart.id, chart]));
  element.innerHTML = html;
  one("#verdict", element)?.removeAttribute("id"); // two tabs show one
  for (const chart of all(".chart", element)) {
    if (drawn.has(chart.id)) chart.replaceWith(drawn.get(chart.id));
    drawn.delete(chart.id);
  }
  for (const gone of drawn.values()) Plotly.purge(gone);
}

// Charts are slow to draw, so each waits behind the page's own painting. One that is outdated by then is skipped.
const waiting = new Map();
export function drawCharts(charts, holder) {
  const wasIdle = !waiting.size;
  for (const [name, chart] of Object.entries(charts)) {
    const selector = `#${holder.id} #chart-${name}`; // two tabs have charts of one name
    one(selector).style.minHeight = `${chart.layout.height}px`; // so that nothing jumps when it is drawn
    waiting.set(selector, chart);
  }
  if (wasIdle) requestAnimationFrame(() => setTimeout(drawNextChart));
}

function drawNextChart() {
  for (const [selector, { data, layout }] of waiting) {
    waiting.delete(selector);
    const element = one(selector);
    const options = { displayModeBar: false, responsive: true, showTips: false };
    if (element) Plotly.react(element, data, { ...layout, autosize: true }, options);
    if (waiting.size) setTimeout(drawNextChart);
    return;
  }
}

// A canvas that stays sharp at any size, and is painted without a GPU, which is quicker for many small dots.
// `paint(pen, width, height)` works in CSS pixels.
export function surface(canvas, paint) {
  function repaint() {
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!width) return;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d", { willReadFrequently: true });
    pen.scale(devicePixelRatio, devicePixelRatio);
    paint(pen, width, height);
  }
  new ResizeObserver(repaint).observe(canvas);
  return repaint;
}

export function dot(pen, x, y, radius, fill) {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}
