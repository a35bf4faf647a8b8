const FEWEST_YEARS = 10;
const histories = new Map((await unpack("histories")).map((history) => [history.leg, history]));
// Every chart of a page has the same years, so that legs can be compared.
const dated = [...histories.values()].flatMap((history) => history.year);
const lastYear = Math.max(0, ...dated);
const span = Math.max(FEWEST_YEARS, lastYear - Math.min(...dated) + 1);
const years = Array.from({ length: span }, (_, index) => lastYear - span + 1 + index);

function drawHistory(canvas) {
  if (Chart.getChart(canvas)) return;
  const history = histories.get(canvas.dataset.leg);
  canvas.parentElement.hidden = !history;
  if (!history) return;
  const style = (name) => getComputedStyle(canvas).getPropertyValue(name);
  const ticks = { color: style("--soft"), font: { size: 11, family: style("font-family") } };
  const data = years.map((year) => history.articles[history.year.indexOf(year)] ?? 0);
  new Chart(canvas, {
    type: "bar",
    data: { labels: years, datasets: [{ label: "Articles", data, backgroundColor: style("--leg"), maxBarThickness: 22 }] },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      plugins: { legend: { display: false } },
      scales: {
        x: { grid: { display: false }, ticks: { ...ticks, maxRotation: 0, autoSkipPadding: 24 } },
        y: { border: { display: false }, grid: { color: style("--line") }, ticks: { ...ticks, precision: 0, maxTicksLimit: 4 } },
      },
    },
  });
}

document.querySelectorAll("#direct canvas").forEach(drawHistory);
