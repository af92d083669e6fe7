// Ratios and histories. page.js says what a plot function returns.

const verdictLooks = theme => ({
  WORSE: [theme.worse, {pointStyle: 'triangle', pointRadius: 5.5}],
  BETTER: [theme.better, {pointStyle: 'rectRot', pointRadius: 5.5}],
  SAME: [theme.neutral, {pointRadius: 4}],
  INCONCLUSIVE:
      [theme.neutral, {pointRadius: 4, backgroundColor: theme.page, pointBorderWidth: 1.5}],
  INCOMPARABLE: [theme.neutral, {pointStyle: 'crossRot', pointRadius: 5, pointBorderWidth: 1.5}],
});

/**
 * The axis range. Intervals may extend past it, so that a very wide one does not flatten the rest.
 */
function ratioRange(rows) {
  const logs = [0, ...rows.map(row => Math.log(row.ratio))];
  const bounds = rows.flatMap(row => [row.low, row.high]).filter(bound => bound > 0).map(Math.log);
  const reach = Math.max(0.1, 0.5 * (highest(logs) - lowest(logs)));
  const low = Math.max(lowest([...logs, ...bounds, -0.01]), lowest(logs) - reach);
  const high = Math.min(highest([...logs, ...bounds, 0.01]), highest(logs) + reach);
  return [Math.exp(low - 0.04 * (high - low)), Math.exp(high + 0.04 * (high - low))];
}

function ratiosPlot(plot, theme, width) {
  const looks = verdictLooks(theme);
  const rows =
      plot.rows.map((row, y) => ({...row, y, color: looks[row.verdict]?.[0] ?? theme.neutral}));
  const note = row =>
      `${row.ofMeans ? 'mean ' : ''}${percentChange(row.ratio)} ${row.verdict.toLowerCase()}`;
  const point = row => ({
    x: row.ratio,
    y: row.y,
    row: row.y,
    tip: [
      row.name,
      withInterval(note(row), row, percentChange),
      `${quantity(row.base, row.unit, 3)} → ${quantity(row.new, row.unit, 3)}`,
      ...row.remarks,
    ]
  });
  const datasets = Object.entries(looks).map(
      ([verdict, [color, look]]) => dots(
          verdict.toLowerCase(), rows.filter(row => row.verdict === verdict).map(point), color,
          plot.named ? look : {...look, pointRadius: 2.5}));
  const x = ratioAxis(`${plot.axis}, log scale`, ...ratioRange(rows), 'logarithmic');
  const rules = [{x: 1, solid: true}];
  if (plot.geomean) rules.push({x: plot.geomean, label: `geomean ${percentChange(plot.geomean)}`});
  const layout = plot.named ? namedRows(rows.map(row => row.name), rows.map(note), width, 24, 16) :
                              unnamedRows(rows.length, 260);
  const half = layout.thickness / 2;
  return {
    areaHeight: layout.areaHeight,
    pointing: 'row',
    datasets,
    legend: true,
    scales: {x, ...layout.scales},
    marks: {
      rules,
      labels: layout.labels,
      boxes: rows.map(
          ({ratio, y, color}) =>
              ({x: [1, ratio], y: [y - half, y + half], color: faded(color, 0.25)})),
      segments: rows.filter(row => plot.named && hasInterval(row))
                    .map(({low, high, y, color}) => ({x: [low, high], y: [y, y], color})),
    },
  };
}

/**
 * Picks the runs to label on the axis: first those that start a change, from the latest back, and
 * then others where there is room.
 */
function namedRuns({points, changes}, chart, label) {
  const pixelsPerRun = (chart.width - ROOM_FOR_AXIS) / (points.at(-1).x + 1);
  const chosen = [];
  const offer = (x, leastDistance) => {
    const half = textWidth(label(x, chart)) / 2 + 10;
    const isClear = other =>
        Math.abs(other.x - x) * pixelsPerRun >= Math.max(leastDistance, other.half + half);
    if (chosen.every(isClear)) chosen.push({x, half});
  };
  for (const change of [...changes].reverse()) offer(change.x, 0);
  for (const point of points) offer(point.x, 100);
  return chosen.map(({x}) => x).sort((a, b) => a - b);
}

function historyAxes(plot) {
  const {points, changes, unit, axis: title} = plot;
  const medians = points.map(point => point.median);
  const room =
      Math.max(0.25 * (highest(medians) - lowest(medians)), 0.02 * Math.abs(highest(medians))) || 1;
  const names = new Map(points.map(point => [point.x, point.name]));
  const changed = new Set(changes.map(change => change.x));
  const label = (x, chart) => shorten(names.get(x), isNarrow(chart) && !changed.has(x) ? 16 : 24);
  const floor = lowest(medians) < 0 ? -Infinity : 0;
  return {
    x: axis('', null, {
      min: -0.5,
      max: points.at(-1).x + 0.5,
      ticks: {autoSkip: false, maxRotation: 0, callback(x) { return label(x, this.chart); }},
      afterBuildTicks: ticksAt(({chart}) => namedRuns(plot, chart, label)),
    }),
    y: quantityAxis(
        title, unit, {min: Math.max(floor, lowest(medians) - room), max: highest(medians) + room}),
  };
}

function changeText({ratio, verdict}) {
  return `${ratio === null ? '' : percentChange(ratio)} ${verdict.toLowerCase()}`.trim();
}

/** A flat line for each level, with a gap at each change. */
function levelLines(changes, {min, max}, theme) {
  const edges = [min, ...changes.map(change => change.x - 0.5), max];
  const levels = changes.length ? [changes[0].before, ...changes.map(change => change.after)] : [];
  const data = levels.flatMap(
      (y, at) => [{x: edges[at], y}, {x: edges[at + 1], y}, {x: edges[at + 1], y: null}]);
  const look = {showLine: true, borderWidth: 2, pointStyle: 'line', order: 1};
  return dots('level', data, theme.text, {...look, pointRadius: 0, pointHoverRadius: 0});
}

function historyPlot(plot, theme) {
  const {points, changes, unit} = plot;
  const looks = verdictLooks(theme);
  const changeLines =
      new Map(changes.map(change => [change.x, [changeText(change), change.remark]]));
  const point = each => ({
    x: each.x,
    y: each.median,
    tip: [
      each.name,
      medianText(each, unit),
      ...changeLines.get(each.x) ?? [],
      ...each.details,
    ]
  });
  const pointAt = new Map(points.map(each => [each.x, each]));
  const starts = verdict => changes.filter(change => change.verdict === verdict)
                                .map(change => point(pointAt.get(change.x)));
  const rule = change => ({
    x: change.x - 0.5,
    label: changeText(change),
    brief: changeText(change).split(' ')[0],
    color: looks[change.verdict]?.[0]
  });
  const interval = ({x, low, high}) =>
      ({x: [x, x], y: [low, high], color: faded(theme.neutral, 0.5), width: 1});
  const line = {showLine: true, borderWidth: 1, pointRadius: points.length > 150 ? 1 : 2.5};
  const ring = {pointRadius: 7, backgroundColor: 'transparent', pointBorderWidth: 1.5};
  const apart = plot.standsApart ? [point(points.at(-1))] : [];
  const scales = historyAxes(plot);
  return {
    height: 320,
    pointing: 'column',
    datasets: [
      dots('median', points.map(point), theme.neutral, {...line, order: 2}),
      levelLines(changes, scales.x, theme),
      dots('change for the worse', starts('WORSE'), ...looks.WORSE),
      dots('change for the better', starts('BETTER'), ...looks.BETTER),
      dots('stands apart, unconfirmed', apart, theme.text, ring),
    ],
    scales,
    marks: {rules: changes.map(rule), segments: points.filter(hasInterval).map(interval)},
  };
}
