// Data points, and a Chart.js plug-in for all other marks. Its options, in the axes' units:
//   segments  [{x: [from, to], y: [from, to], color, width}]   intervals and medians
//   boxes     [{x: [from, to], y: [from, to], color}]
//   rules     [{x, label, brief, color, solid, starts}]        vertical, labelled above the plot
//   labels    [{y, rise, lines, note}]                         text that ends `rise` pixels above y

const faded = (color, alpha) => Chart.helpers.color(color).alpha(alpha).rgbString();
const hasInterval = ({low, high}) => low !== null && high !== null;

function dots(label, data, color, options) {
  return {label, data, borderColor: color, backgroundColor: color, pointRadius: 3.5, ...options};
}

function pixelsOf({scales, chartArea}, mark) {
  const within = (scale, value, from, to) => {
    const pixel = scale.getPixelForValue(Math.min(Math.max(value, scale.min), scale.max));
    return Math.min(Math.max(pixel, from), to);
  };
  return [
    mark.x.map(x => within(scales.x, x, chartArea.left, chartArea.right)),
    mark.y.map(y => within(scales.y, y, chartArea.top, chartArea.bottom))
  ];
}

function strokeLine(context, [x1, x2], [y1, y2], {color, width = 1.5, dash = []}) {
  context.strokeStyle = color;
  context.lineWidth = width;
  context.setLineDash(dash);
  context.beginPath();
  context.moveTo(x1, y1);
  context.lineTo(x2, y2);
  context.stroke();
}

/** A label that would cover the one before it is left out. */
function drawRules(chart, rules) {
  const {ctx: context, chartArea: {top, bottom}, scales: {x: scale}} = chart;
  context.font = Chart.helpers.toFont(Chart.defaults.font).string;
  context.textBaseline = 'bottom';
  context.textAlign = 'left';
  let free = 0;
  for (const rule of rules.filter(({x}) => x >= scale.min && x <= scale.max)) {
    const x = scale.getPixelForValue(rule.x);
    const color = rule.color ?? Chart.defaults.color;
    strokeLine(context, [x, x], [top, bottom], {color, width: 1, dash: rule.solid ? [] : [4, 4]});
    if (!rule.label) continue;
    const label = isNarrow(chart) ? rule.brief ?? rule.label : rule.label;
    const {width} = context.measureText(label);
    const start = Math.max(0, Math.min(rule.starts ? x : x - width / 2, chart.width - width));
    if (start < free) continue;
    context.fillStyle = color;
    context.fillText(label, start, top - 3);
    free = start + width + 6;
  }
}

/**
 * Draws each row's label under a line that marks the top of the row. The note goes at the right end
 * of the label's last line.
 */
function drawLabels({ctx: context, chartArea: {left, right}, scales}, labels, background) {
  context.font = Chart.helpers.toFont(Chart.defaults.font).string;
  context.textBaseline = 'bottom';
  context.textAlign = 'left';
  const write = (text, x, bottom) => {
    context.fillStyle = background;  // Grid lines would strike through the letters.
    context.fillRect(x - 1, bottom - LINE_HEIGHT + 1, textWidth(text) + 2, LINE_HEIGHT - 1);
    context.fillStyle = Chart.defaults.color;
    context.fillText(text, x, bottom);
  };
  for (const {y, rise, lines, note} of labels) {
    const top = Math.round(scales.y.getPixelForValue(y + scales.y.min)) + 0.5;
    strokeLine(context, [left, right], [top, top], {color: Chart.defaults.borderColor, width: 1});
    const bottom = scales.y.getPixelForValue(y) - rise;
    lines.forEach((line, at) => write(line, left, bottom - LINE_HEIGHT * (lines.length - 1 - at)));
    write(note, right - textWidth(note), bottom);
  }
}

// Reads the raw options: Chart.js passes a plug-in its options wrapped in proxies, which are slow
// for thousands of marks.
const marksOf = chart => chart.config.options.plugins.marks;

const marksPlugin = {
  id: 'marks',
  beforeDatasetsDraw(chart) {
    chart.ctx.save();
    for (const box of marksOf(chart).boxes ?? []) {
      const [[x1, x2], [y1, y2]] = pixelsOf(chart, box);
      chart.ctx.fillStyle = box.color;
      chart.ctx.fillRect(x1, y1, x2 - x1, y2 - y1);
    }
    drawRules(chart, marksOf(chart).rules ?? []);
    drawLabels(chart, marksOf(chart).labels ?? [], marksOf(chart).background);
    chart.ctx.restore();
  },
  afterDatasetsDraw(chart) {
    chart.ctx.save();
    for (const segment of marksOf(chart).segments ?? []) {
      strokeLine(chart.ctx, ...pixelsOf(chart, segment), segment);
    }
    chart.ctx.restore();
  },
};
