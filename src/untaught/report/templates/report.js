"use strict";
const chartNamed = (name) => document.getElementById(`chart-${name}`);

function drawCharts() {
  if (drawn.charts.map && matchMedia("screen and (max-width: 600px)").matches) {
    Object.assign(drawn.charts.map.layout, { height: 360, dragmode: false }); // a finger on the map must still scroll
  }
  const drawings = Object.entries(drawn.charts).map(([name, { data, layout }]) =>
    Plotly.newPlot(chartNamed(name), data, layout, { displayModeBar: false, responsive: true, showTips: false }),
  );
  return Promise.all(drawings);
}

// Most headings state a finding, so together they are the report in brief.
function listSections() {
  const headings = [...document.querySelectorAll("section[id]:not(.verdict) > h2")];
  for (const heading of headings.length > 3 ? headings : []) {
    const link = Object.assign(document.createElement("button"), { textContent: heading.textContent });
    link.addEventListener("click", () => heading.parentElement.scrollIntoView({ behavior: "smooth" }));
    document.querySelector("nav").append(link);
  }
}

// A chart is drawn for the screen's width; a view box lets it shrink to the paper's.
function fitChartsToPaper() {
  for (const svg of document.querySelectorAll(".chart svg.main-svg")) {
    svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
  }
}

function freeChartsFromPaper() {
  for (const svg of document.querySelectorAll(".chart svg.main-svg")) svg.removeAttribute("viewBox");
}

function enableMap(map) {
  const ownColours = map.data.map((trace) => trace.marker.color);
  let picked = null;

  function pick(element) {
    const label = Number(element.dataset.label);
    picked = picked === label ? null : label;
    for (const each of document.querySelectorAll("[data-label]")) {
      each.classList.toggle("picked", Number(each.dataset.label) === picked);
    }
    Plotly.restyle(map, { opacity: map.data.map((trace) => (picked === null || trace.meta === picked ? 1 : 0.12)) });
    if (picked !== null) map.scrollIntoView({ behavior: "smooth", block: "nearest" });
  }

  for (const element of document.querySelectorAll("[data-label]")) {
    element.addEventListener("click", () => pick(element));
  }
  for (const card of document.querySelectorAll("[data-label][tabindex]")) {
    card.addEventListener("keydown", (event) => event.key === "Enter" && pick(card));
  }
  document.getElementById("colour-by").addEventListener("change", ({ target }) => {
    const colouring = drawn.colourings[target.value];
    document.getElementById("map-legend").classList.toggle("recoloured", Boolean(colouring));
    Plotly.update(
      map,
      { "marker.color": colouring?.values ?? ownColours, "marker.coloraxis": colouring ? "coloraxis" : null },
      { coloraxis: colouring ? structuredClone(colouring.axis) : null },
    );
  });
}

listSections();
drawCharts().then(() => {
  if (drawn.charts.map) enableMap(chartNamed("map"));
  addEventListener("beforeprint", fitChartsToPaper);
  addEventListener("afterprint", freeChartsFromPaper);
  document.body.dataset.ready = "true";
});
