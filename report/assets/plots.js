// For each kind of plot, a function from its data and the theme to what page.js gives Chart.js:
// {height, datasets, scales, marks}. Each point has a `tip`: a title, and further lines.
'use strict';

const SHAPES = ['circle', 'rect', 'triangle', 'rectRot', 'star', 'cross', 'rectRounded', 'crossRot'];
const ROOM_FOR_AXIS = 90;

const faded = (color, alpha) => Chart.helpers.color(color).alpha(alpha).rgbString();
const hasInterval = ({low, high}) => low !== null && high !== null;

function dots(label, data, color, options) {
  return {label, data, borderColor: color, backgroundColor: color, pointRadius: 3.5, ...options};
}

const keptDots = (data, theme) => dots('kept', data, faded(theme.better, 0.6),
    {pointRadius: data.length > 400 ? 1.6 : 2.4, pointBorderWidth: 0, order: 1});
const setAsideDots = (data, theme) => dots('set aside', data, theme.worse,
    {pointStyle: 'crossRot', pointRadius: 4, pointBorderWidth: 1.5});

function medianText(point, unit) {
  const format = value => quantity(value, unit, 4);
  return withInterval(format(point.median), point, format);
}

function throughputPlot({series, caches, unit, axis: title}, theme) {
  const sizes = series[0].points.map(point => point.size);
  const medians = series.flatMap(each => each.points.map(point => point.median)).filter(Boolean);
  const near = caches.filter(({size}) => size >= sizes[0] / 8 && size <= sizes.at(-1) * 8);
  const reach = [...sizes, ...near.map(cache => cache.size)];
  const colorOf = index => theme.series[index % theme.series.length];
  const datasets = series.map(({name, points}, index) => dots(name, points.map(point => ({
    x: point.size,
    y: point.median,
    tip: [`${name} at ${quantity(point.size, 'size')}`, medianText(point, unit)],
  })), colorOf(index), {showLine: true, borderWidth: 2, pointRadius: 4, pointStyle: SHAPES[index % 8]}));
  const x = axis('size in bytes, log scale', size => quantity(size, 'size'), {
    type: 'logarithmic',
    min: lowest(reach) / 1.3,
    max: highest(reach) * 1.3,
    afterBuildTicks: ticksAt(scale => powerSteps(scale, 2, [1], 1.5 * tickCount(scale) + 2)),
  });
  const y = logAxis(title, unit, lowest(medians) / 1.3, highest(medians) * 1.3);
  const segments = series.flatMap(({points}, index) => points.filter(hasInterval).map(
      ({size, low, high}) => ({x: [size, size], y: [low, high], color: colorOf(index)})));
  const rules = near.map(({size, name}) => ({x: size, label: name}));
  return {height: 400, datasets, scales: {x, y}, marks: {segments, rules}};
}

function barsPlot({series, unit, axis: title}, theme) {
  const rows = series.map(({name, points}, y) => ({name, y, ...points[0]}));
  const data = rows.map(row => ({x: row.median, y: row.y, tip: [row.name, medianText(row, unit)]}));
  return {
    height: 60 + 30 * rows.length,
    datasets: [dots('median', data, theme.better, {type: 'bar', indexAxis: 'y', barThickness: 18})],
    scales: {
      x: quantityAxis(title, unit, {min: 0, max: 1.03 * highest(rows.map(row => row.high ?? row.median))}),
      y: rowAxis(rows.map(row => row.name), {offset: false}),
      notes: noteAxis(rows.map(row => quantity(row.median, unit, 3))),
    },
    marks: {
      segments: rows.filter(hasInterval).map(
          ({low, high, y}) => ({x: [low, high], y: [y, y], color: theme.text})),
    },
  };
}

/** Where most of each row lies, with room around it. One stall must not flatten all the rest. */
function usualRange(rows) {
  const reaches = rows.flatMap(({kept, setAside, scale}) => {
    const all = [...kept, ...setAside.map(sample => sample.value)];
    if (kept.length < 8) return all.map(value => value / scale);
    const [low, high] = [0.1, 0.9].map(share => kept[Math.round(share * (kept.length - 1))]);
    const room = Math.max(3 * (high - low), 0.02 * Math.abs(high));
    return [Math.max(lowest(all), low - room) / scale, Math.min(highest(all), high + room) / scale];
  });
  return [lowest(reaches), highest(reaches)];
}

/** Spreads sorted values across their row, the wider the more neighbours they have. */
function swarmOffsets(values, positionOf) {
  const positions = values.map(positionOf);
  const crowds = positions.map(at => positions.filter(other => Math.abs(other - at) < 0.012).length);
  const widest = Math.max(6, highest(crowds));
  return crowds.map((crowd, at) => 0.76 * ((at * 0.618034) % 1 - 0.5) * Math.sqrt((crowd - 1) / widest));
}

function distributionAxis({relative, axis: title, rows}, low, high) {
  if (!relative && low > 0 && high / low > 8) return logAxis(title, rows[0].unit, low / 1.2, high * 1.2);
  const room = 0.04 * (high - low || Math.abs(high) || 1);
  return relative ? ratioAxis(title, low - room, high + room, 'linear')
                  : quantityAxis(title, rows[0].unit, {min: low - room, max: high + room});
}

function distributionPlot(plot, theme) {
  const rows = plot.rows.map(
      (row, y) => ({...row, y, scale: plot.relative && row.quartiles?.[1] || 1}));
  const x = distributionAxis(plot, ...usualRange(rows));
  const warp = x.type === 'logarithmic' ? Math.log : Number;
  const point = (row, value, offset, reason) => ({
    x: Math.min(Math.max(value / row.scale, x.min), x.max),
    y: row.y + offset,
    isBeyond: value / row.scale < x.min || value / row.scale > x.max,
    tip: [row.name, quantity(value, row.unit, 4), ...(reason ? [`set aside: ${reason}`] : [])],
  });
  const kept = rows.flatMap(row => swarmOffsets(
      row.kept, value => warp(value / row.scale) / (warp(x.max) - warp(x.min)))
      .map((offset, at) => point(row, row.kept[at], offset)));
  const setAside = rows.flatMap(row => row.setAside.map(
      ({value, reason}, at) => point(row, value, 0.5 * ((0.5 + at * 0.618034) % 1 - 0.5), reason)));
  const arrows = (label, points, color, backgroundColor) => dots(
      label, points.filter(each => each.isBeyond), color,
      {pointStyle: 'triangle', backgroundColor, pointRotation: ({raw}) => raw?.x === x.min ? -90 : 90});
  const boxed = rows.filter(row => row.quartiles);
  const span = (row, from, to) => ({
    x: [row.quartiles[from] / row.scale, row.quartiles[to] / row.scale],
    y: [row.y - 0.42, row.y + 0.42],
  });
  return {
    height: ROOM_FOR_AXIS + (rows.length > 3 ? 34 : rows.length > 1 ? 46 : 90) * rows.length,
    datasets: [
      keptDots(kept.filter(each => !each.isBeyond), theme),
      setAsideDots(setAside.filter(each => !each.isBeyond), theme),
      arrows('kept, off scale', kept, theme.better, theme.better),
      arrows('set aside, off scale', setAside, theme.worse, 'transparent'),
    ],
    scales: {
      x,
      y: rowAxis(rows.map(row => row.name)),
      notes: noteAxis(rows.map(row => quantity(row.quartiles?.[1] ?? null, row.unit, 3))),
    },
    marks: {
      boxes: boxed.map(row => ({...span(row, 0, 2), color: faded(theme.neutral, 0.22)})),
      segments: boxed.map(row => ({...span(row, 1, 1), color: theme.text, width: 2})),
    },
  };
}

function clockPlot({kept, setAside, stages, count, unit, axis: title}, theme) {
  const point = ({x, y, name, reason}) =>
      ({x, y, tip: [name, quantity(y, unit, 4), ...(reason ? [`set aside: ${reason}`] : [])]});
  const speeds = [...kept, ...setAside].map(each => each.y);
  // Room of at least 2% keeps a steady clock from looking wild.
  const room = Math.max(0.05 * (highest(speeds) - lowest(speeds)), 0.02 * highest(speeds));
  const steps = scale => roundSteps(0, count, tickCount(scale)).filter(Number.isInteger);
  return {
    height: 300,
    datasets: [keptDots(kept.map(point), theme), setAsideDots(setAside.map(point), theme)],
    scales: {
      x: axis('sample, round by round', value => value.toLocaleString('en'),
              {min: 0, max: count + 1, afterBuildTicks: ticksAt(steps)}),
      y: quantityAxis(title, unit, {min: lowest(speeds) - room, max: highest(speeds) + room}),
    },
    marks: {rules: stages.map(({x, name}) => ({x: x - 0.5, label: shorten(name, 16), starts: true}))},
  };
}

const verdictLooks = theme => ({
  WORSE: [theme.worse, {pointStyle: 'triangle', pointRadius: 5.5}],
  BETTER: [theme.better, {pointStyle: 'rectRot', pointRadius: 5.5}],
  SAME: [theme.neutral, {pointRadius: 4}],
  INCONCLUSIVE: [theme.neutral, {pointRadius: 4, backgroundColor: theme.page, pointBorderWidth: 1.5}],
  INCOMPARABLE: [theme.neutral, {pointStyle: 'crossRot', pointRadius: 5, pointBorderWidth: 1.5}],
});

/** Intervals may leave the axis, so that a very wide one does not flatten the rest. */
function ratioRange(rows) {
  const logs = [0, ...rows.map(row => Math.log(row.ratio))];
  const bounds = rows.flatMap(row => [row.low, row.high]).filter(bound => bound > 0).map(Math.log);
  const reach = Math.max(0.1, 0.5 * (highest(logs) - lowest(logs)));
  const low = Math.max(lowest([...logs, ...bounds, -0.01]), lowest(logs) - reach);
  const high = Math.min(highest([...logs, ...bounds, 0.01]), highest(logs) + reach);
  return [Math.exp(low - 0.04 * (high - low)), Math.exp(high + 0.04 * (high - low))];
}

function ratiosPlot(plot, theme) {
  const looks = verdictLooks(theme);
  const rows = plot.rows.map((row, y) => ({...row, y, color: looks[row.verdict]?.[0] ?? theme.neutral}));
  const note = row => `${percentChange(row.ratio)} ${row.verdict.toLowerCase()}`;
  const point = row => ({x: row.ratio, y: row.y, tip: [
    row.name, withInterval(note(row), row, percentChange),
    `${quantity(row.base, row.unit, 3)} → ${quantity(row.new, row.unit, 3)}`,
  ]});
  const datasets = Object.entries(looks).map(([verdict, [color, look]]) => dots(
      verdict.toLowerCase(), rows.filter(row => row.verdict === verdict).map(point), color,
      plot.named ? look : {...look, pointRadius: 2.5}));
  const x = ratioAxis(`${plot.axis}, log scale`, ...ratioRange(rows), 'logarithmic');
  const rules = [{x: 1, solid: true}];
  if (plot.geomean) rules.push({x: plot.geomean, label: `geomean ${percentChange(plot.geomean)}`});
  const half = plot.named ? 0.32 : 0.5;
  return {
    height: ROOM_FOR_AXIS + 20 + (plot.named ? 24 * rows.length : 260),
    datasets,
    legend: true,
    scales: {
      x,
      y: rowAxis(rows.map(row => row.name), {display: plot.named}),
      ...(plot.named && {notes: noteAxis(rows.map(note))}),
    },
    marks: {
      rules,
      boxes: rows.map(({ratio, y, color}) => ({x: [1, ratio], y: [y - half, y + half], color: faded(color, 0.25)})),
      segments: rows.filter(row => plot.named && hasInterval(row)).map(
          ({low, high, y, color}) => ({x: [low, high], y: [y, y], color})),
    },
  };
}

function historyAxes({points, unit, axis: title}) {
  const medians = points.map(point => point.median);
  const room = Math.max(0.25 * (highest(medians) - lowest(medians)), 0.02 * Math.abs(highest(medians))) || 1;
  const names = new Map(points.map(point => [point.x, point.name]));
  const steps = scale => {
    const stride = Math.ceil(points.length / tickCount(scale));
    return points.filter((_, at) => at % stride === 0).map(point => point.x);
  };
  const floor = lowest(medians) < 0 ? -Infinity : 0;
  return {
    x: axis('', function(x) { return shorten(names.get(x), isNarrow(this.chart) ? 11 : 16); },
            {min: -0.5, max: points.at(-1).x + 0.5, afterBuildTicks: ticksAt(steps)}),
    y: quantityAxis(title, unit, {min: Math.max(floor, lowest(medians) - room), max: highest(medians) + room}),
  };
}

function historyPlot(plot, theme) {
  const {points, changes, unit} = plot;
  const looks = verdictLooks(theme);
  const describe = ({ratio, verdict}) => `${ratio === null ? '' : percentChange(ratio)} ${verdict.toLowerCase()}`.trim();
  const point = each => ({x: each.x, y: each.median, tip: [
    each.name, medianText(each, unit), `${each.commit} ${each.time}`.trim(),
    ...changes.filter(change => change.x === each.x).map(describe),
  ]});
  const starts = verdict => changes.filter(change => change.verdict === verdict)
      .map(change => point(points.find(each => each.x === change.x)));
  const scales = historyAxes(plot);
  const edges = [scales.x.min, ...changes.map(change => change.x - 0.5), scales.x.max];
  const levels = changes.length ? [changes[0].before, ...changes.map(change => change.after)] : [];
  const steps = levels.flatMap((y, at) => [{x: edges[at], y}, {x: edges[at + 1], y}, {x: edges[at + 1], y: null}]);
  return {
    height: 320,
    datasets: [
      dots('median', points.map(point), theme.neutral,
           {showLine: true, borderWidth: 1, pointRadius: points.length > 150 ? 1 : 2.5, order: 2}),
      dots('level', steps, theme.text,
           {showLine: true, borderWidth: 2, pointRadius: 0, pointHoverRadius: 0, pointStyle: 'line', order: 1}),
      dots('change for the worse', starts('WORSE'), ...looks.WORSE),
      dots('change for the better', starts('BETTER'), ...looks.BETTER),
      dots('stands apart, unconfirmed', plot.standsApart ? [point(points.at(-1))] : [], theme.text,
           {pointRadius: 7, backgroundColor: 'transparent', pointBorderWidth: 1.5}),
    ],
    scales,
    marks: {
      rules: changes.map(change => ({x: change.x - 0.5, label: describe(change), color: looks[change.verdict]?.[0]})),
      segments: points.filter(hasInterval).map(
          ({x, low, high}) => ({x: [x, x], y: [low, high], color: faded(theme.neutral, 0.5), width: 1})),
    },
  };
}

const PLOTS = {
  throughput: throughputPlot,
  bars: barsPlot,
  distribution: distributionPlot,
  clock: clockPlot,
  ratios: ratiosPlot,
  history: historyPlot,
};
