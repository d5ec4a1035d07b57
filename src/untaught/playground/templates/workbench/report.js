// The report's own scripts. Those that run once in report.html run here for each result.
{% include "elements.js" %}
{% include "dots.js" %}
{% include "map.js" %}

export { counted, made };

export function enableReport() {
  const drawn = { charts: {} }; // they are slow, so the page draws them after it has shown the words
  const addEventListener = () => {}; // for printing, which is the downloaded report's job
  {% include "report.js" %}
  if (document.getElementById("rule-data")) {
    {% include "rules.js" %}
  }
}
