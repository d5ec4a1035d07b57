import { startFile } from "./file.js";
import { all, one, setSlider, showProgress } from "./page.js";
import { startRange } from "./range.js";
import { ask, complain, enter } from "./server.js";
import { startShapes } from "./shapes.js";

const tabs = all("[role=tab]");

function openTab(opened) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === opened;
    tab.tabIndex = tab === opened ? 0 : -1;
    one(`#${tab.getAttribute("aria-controls")}`).hidden = tab !== opened;
  }
  for (const chart of all("[role=tabpanel]:not([hidden]) .js-plotly-plot")) Plotly.Plots.resize(chart);
  sessionStorage.setItem("tab", opened.id);
  opened.dispatchEvent(new Event("open"));
}

async function awaitWarmth() {
  for (let status; !(status = await ask("status")).ready; ) {
    const text = "First run: compiling for this machine. It happens once, and takes about half a minute.";
    if (status.compiling) showProgress(one("#warming"), text, status.share);
    await new Promise((resume) => setTimeout(resume, 200));
  }
  one("#warming").hidden = true;
}

tabs.forEach((tab, at) => {
  tab.addEventListener("click", () => openTab(tab));
  tab.addEventListener("keydown", (event) => {
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    tabs.at(to % tabs.length).focus();
    openTab(document.activeElement);
  });
});
for (const slider of all(".slider input")) slider.addEventListener("input", () => setSlider(slider, slider.value));
addEventListener("hashchange", () => location.reload()); // a new key, pasted into an open tab

try {
  await enter();
  startRange();
  startShapes();
  openTab(tabs.find((tab) => tab.id === sessionStorage.getItem("tab")) ?? tabs[0]);
  await startFile(() => openTab(one("#tab-file")));
  await awaitWarmth();
  document.body.dataset.ready = "true";
} catch (error) {
  complain(error);
}
