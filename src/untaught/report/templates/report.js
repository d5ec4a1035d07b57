"use strict";
const chartNamed = (name) => document.getElementById(`chart-${name}`);

function drawCharts() {
  const drawings = Object.entries(drawn.charts).map(([name, { data, layout }]) =>
    Plotly.newPlot(chartNamed(name), data, layout, { displayModeBar: false, responsive: true, showTips: false }),
  );
  return Promise.all(drawings);
}

// Most headings state a finding, so together they are the report in brief.
function listSections() {
  const headings = [...document.querySelectorAll("section[id]:not(.verdict) > h2")];
  for (const heading of headings.length > 3 ? headings : []) {
    const link = made("button", {}, heading.textContent);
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

listSections();
if (chartNamed("map")) enableMap(document.getElementById("map"));
drawCharts().then(() => {
  addEventListener("beforeprint", fitChartsToPaper);
  addEventListener("afterprint", freeChartsFromPaper);
  document.body.dataset.ready = "true";
});
