// Draws the traffic page. Each chart's element names its series, and holds their labels in data attributes.

import { load, repeat } from "./requests.js";

const panel = document.getElementById("charts");
const moment = document.getElementById("moment");
const language = document.documentElement.lang;
// One call in a minute is 0.017 a second, which must not read as 0.
const precise = new Intl.NumberFormat(language, {
  maximumFractionDigits: 1,
  maximumSignificantDigits: 2,
  roundingPriority: "morePrecision",
});
const compact = new Intl.NumberFormat(language, { notation: "compact", maximumSignificantDigits: 3 });
let traffic;
let charts = [];

const color = (name) => getComputedStyle(document.querySelector(`.swatch.${name}`)).color;

function clock(second, options) {
  return new Date(second * 1000).toLocaleString(language, { hourCycle: "h23", ...options });
}

function tickLabel(second, step) {
  if (step >= 86400) return clock(second, { month: "short", day: "numeric" });
  const days = step >= 6 * 3600 ? { weekday: "short" } : {};
  return clock(second, { ...days, hour: "2-digit", minute: "2-digit", second: step < 60 ? "2-digit" : undefined });
}

function series(name, label) {
  const stroke = color(name);
  const value = (chart, number) => (number == null ? "–" : precise.format(number));
  if (name.endsWith("Limit")) return { label, stroke, value, width: 1.5, dash: [6, 5], points: { show: false } };
  const fill = stroke.replace("rgb(", "rgba(").replace(")", ", 0.11)");
  // Latency has gaps where no call ended, so a lone value needs a dot.
  const lone = (chart, index) =>
    chart.data[index].flatMap((y, i, all) => (y != null && all[i - 1] == null && all[i + 1] == null ? [i] : []));
  return { label, stroke, fill, value, width: 1.75, points: { show: false, filter: lone, size: 4, fill: stroke } };
}

const size = (element) => ({ width: element.clientWidth, height: Number(element.dataset.height) });
const namesOf = (element) => element.dataset.series.split(" ").filter((name) => traffic[name] != null);
const dataOf = (names) => [
  traffic.times,
  ...names.map((name) => (Array.isArray(traffic[name]) ? traffic[name] : traffic.times.map(() => traffic[name]))),
];

/** Opens the whole minutes that cover what was dragged over. The other charts echo the selection, without an event. */
function showSelection(plot) {
  if (!plot.cursor.event || plot.select.width === 0) return;
  const [from, to] = [plot.select.left, plot.select.left + plot.select.width].map((x) => plot.posToVal(x, "x"));
  const url = new URL(location.href);
  url.searchParams.set("minutes", Math.max(1, Math.ceil((to - from) / 60)));
  url.searchParams.set("end", Math.ceil(to));
  location.assign(url);
}

function create(element) {
  const names = namesOf(element);
  const axis = {
    stroke: color("axis"),
    font: `11px ${getComputedStyle(element).fontFamily}`,
    grid: { stroke: color("grid"), width: 1 },
    ticks: { show: false },
  };
  const time = (chart, second) => (second == null ? "–" : clock(second, { dateStyle: "short", timeStyle: "medium" }));
  const options = {
    ...size(element),
    legend: { markers: { dash: (chart, index) => (names[index - 1]?.endsWith("Limit") ? "dashed" : "solid") } },
    padding: [10, 24, 0, 0],
    cursor: { sync: { key: "traffic" }, y: false, drag: { x: true, setScale: false, dist: 8 } },
    hooks: { setSelect: [showSelection] },
    scales: { y: { range: (chart, min, max) => [0, max > 0 ? max * 1.12 : 1] } },
    axes: [
      { ...axis, grid: { show: false }, size: 28, space: 70, values: (c, ticks, i, s, step) => ticks.map((t) => tickLabel(t, step)) },
      { ...axis, size: 46, values: (chart, ticks) => ticks.map(compact.format) },
    ],
    series: [{ label: panel.dataset.time, value: time }, ...names.map((name) => series(name, element.dataset[name]))],
  };
  return { element, names, plot: new uPlot(options, dataOf(names), element) };
}

function rebuild() {
  if (!traffic) return;
  charts.forEach((chart) => chart.plot.destroy());
  charts = [...panel.querySelectorAll("[data-series]")].map(create);
}

async function update() {
  const response = await load(panel.dataset.url);
  if (!response) return;
  const { series: columns, latest, limits } = await response.json();
  traffic = { ...columns, ...limits };
  if (charts.length === 0 || charts.some((chart) => String(chart.names) !== String(namesOf(chart.element)))) rebuild();
  else charts.forEach((chart) => chart.plot.setData(dataOf(chart.names)));
  for (const figure of document.querySelectorAll("[data-figure]")) {
    const number = latest[figure.dataset.figure].at(-1);
    figure.textContent = number == null ? "–" : precise.format(number);
  }
  if (moment && latest.times.length > 0) {
    const url = new URL(moment.href);
    url.searchParams.set("end", latest.times[0] + 1);
    moment.href = url;
  }
}

// The link also opens, because a page that is not served over TLS has no clipboard.
moment?.addEventListener("click", () => navigator.clipboard?.writeText(moment.href).catch(() => {}));

new ResizeObserver(() => charts.forEach((chart) => chart.plot.setSize(size(chart.element)))).observe(panel);
addEventListener("themechange", rebuild);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", rebuild);
if (panel.dataset.pause) repeat(update, Number(panel.dataset.pause));
update();
