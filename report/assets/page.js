// Draws each figure from the JSON inside it, and again when the colour scheme changes.

// From a plot's data and the theme to {height, datasets, scales, marks, legend}. Each point has a
// `tip`: a title, and further lines.
const PLOTS = {
  throughput: throughputPlot,
  bars: barsPlot,
  distribution: distributionPlot,
  clock: clockPlot,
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
    filter: (item, index) => index === 0 && Boolean(item.raw.tip),
    callbacks: {
      title: ([item]) => item ? wrapped(item.raw.tip.slice(0, 1), item.chart) : '',
      label: item => wrapped(item.raw.tip.slice(1), item.chart),
    },
  };
}

function drawFigure(figure, theme) {
  const data = JSON.parse(figure.querySelector('script').textContent);
  const plot = PLOTS[data.kind](data, theme);
  const datasets = plot.datasets.filter(dataset => dataset.data.length > 0)
                       .map(dataset => ({clip: false, ...dataset}));
  const canvas = figure.querySelector('canvas');
  Chart.getChart(canvas)?.destroy();
  canvas.parentElement.style.height = `${plot.height}px`;
  figure.dataset.kind = data.kind;
  new Chart(canvas, {
    type: 'scatter',
    data: {datasets},
    plugins: [marksPlugin],
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: {mode: 'nearest', intersect: false},
      layout: {padding: {top: plot.marks.rules?.some(rule => rule.label) ? 20 : 4, right: 6}},
      scales: plot.scales,
      plugins: {
        marks: plot.marks,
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
}

function drawPage() {
  const theme = readTheme();
  Chart.defaults.color = theme.muted;
  Chart.defaults.borderColor = theme.grid;
  Chart.defaults.font.family = theme.font;
  for (const figure of document.querySelectorAll('figure')) {
    try {
      drawFigure(figure, theme);
    } catch (error) {
      reportError(error);  // One odd plot must not cost the others.
    }
  }
}

drawPage();
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawPage);
