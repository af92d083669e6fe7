// Draws each figure from the JSON inside it, and again when its width or the colour scheme changes.

// The plot functions, by kind. Each takes a plot's data, the theme and the width, and returns
// {height, datasets, scales, marks, legend, pointing}. A plot with rows returns their `areaHeight`
// instead of `height`. A point that has a tooltip has a `tip`: a title, followed by further lines.
const PLOTS = {
  throughput: throughputPlot,
  bars: barsPlot,
  parameter: parameterPlot,
  distribution: distributionPlot,
  clock: clockPlot,
  intervals: intervalsPlot,
  ratios: ratiosPlot,
  history: historyPlot,
};

function readTheme() {
  const style = getComputedStyle(document.body);
  const read = name => style.getPropertyValue(`--${name}`).trim();
  const names = ['page', 'grid', 'text', 'muted', 'better', 'worse', 'neutral'];
  return {
    ...Object.fromEntries(names.map(name => [name, read(name)])),
    series: read('series').split(' '),
    font: style.fontFamily,
  };
}

/** A tooltip is drawn within its canvas, and does not wrap by itself. */
function wrapped(lines, chart) {
  const line = new RegExp(`.{1,${Math.max(20, Math.floor(chart.width / 9))}}`, 'gu');
  return lines.flatMap(text => text.match(line) ?? []);
}

function tooltipOptions(theme) {
  return {
    displayColors: false,
    backgroundColor: theme.text,
    titleColor: theme.page,
    bodyColor: theme.page,
    callbacks: {
      title: ([item]) => wrapped([shorten(item.raw.tip[0], 300)], item.chart),
      label: item => wrapped(item.raw.tip.slice(1), item.chart),
    },
  };
}

const drawnWidths = new Map();

function drawFigure(figure, theme) {
  drawnWidths.set(figure, figure.clientWidth);
  const data = JSON.parse(figure.querySelector('script').textContent);
  const plot = PLOTS[data.kind](data, theme, figure.clientWidth);
  const datasets = plot.datasets.filter(dataset => dataset.data.length > 0)
                       .map(dataset => ({clip: false, ...dataset}));
  const canvas = figure.querySelector('canvas');
  Chart.getChart(canvas)?.destroy();
  const height = plot.height ?? plot.areaHeight + ROOM_FOR_AXIS;
  canvas.parentElement.style.height = `${height}px`;
  figure.dataset.kind = data.kind;
  const chart = new Chart(canvas, {
    type: 'scatter',
    data: {datasets},
    plugins: [marksPlugin, pointerPlugin],
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: {mode: plot.pointing ?? 'mark'},
      layout: {padding: {top: plot.marks.rules?.some(rule => rule.label) ? 20 : 4, right: 6}},
      scales: plot.scales,
      plugins: {
        marks: {...plot.marks, background: theme.page},
        tooltip: tooltipOptions(theme),
        legend: {
          display: plot.legend ?? datasets.length > 1,
          position: 'bottom',
          onClick: null,
          labels:
              {usePointStyle: true, boxHeight: 8, sort: (a, b) => a.datasetIndex - b.datasetIndex},
        },
      },
    },
  });
  if (!plot.areaHeight) return;
  // The height of the axis and the legend is known only after drawing, so correct for it now.
  const missing = Math.ceil(plot.areaHeight - chart.chartArea.height);
  canvas.parentElement.style.height = `${height + missing}px`;
  chart.resize();
}

function drawFigures(figures) {
  if (typeof Chart === 'undefined') {
    for (const figure of figures) {
      figure.querySelector('canvas')?.parentElement.replaceWith(
          'No plot, as this counterctl was built without Chart.js.');
    }
    return;
  }
  const theme = readTheme();
  Chart.defaults.color = theme.muted;
  Chart.defaults.borderColor = theme.grid;
  Chart.defaults.font.family = theme.font;
  for (const figure of figures) {
    try {
      drawFigure(figure, theme);
    } catch (error) {
      reportError(error);  // One failing plot must not stop the others from being drawn.
    }
  }
}

const allFigures = [...document.querySelectorAll('figure')];
const drawResized = () =>
    drawFigures(allFigures.filter(figure => figure.clientWidth !== drawnWidths.get(figure)));
let pendingResize;

drawFigures(allFigures);
matchMedia('(prefers-color-scheme: dark)')
    .addEventListener('change', () => drawFigures(allFigures));
new ResizeObserver(() => {
  clearTimeout(pendingResize);
  pendingResize = setTimeout(drawResized, 100);
}).observe(document.body);
