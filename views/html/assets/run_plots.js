// Throughput, sample distributions and clock speed. page.js says what a plot function returns.

const SHAPES = ['circle', 'rect', 'triangle', 'rectRot', 'rect', 'circle', 'rectRot', 'triangle'];

const keptDots = (data, theme) => dots(
    'kept', data, faded(theme.better, 0.7),
    {pointRadius: data.length > 400 ? 1.6 : 2.4, pointBorderWidth: 0, order: 1});
const setAsideDots = (data, theme) => dots(
    'set aside', data, theme.worse,
    {pointStyle: 'crossRot', pointRadius: 4, pointBorderWidth: 1.5});

/** Every other curve is dashed and hollow, so that two that coincide both show. */
const curveLook = index => ({
  showLine: true,
  borderWidth: 2,
  pointRadius: 4,
  pointBorderWidth: 1.5,
  pointStyle: SHAPES[index % 8],
  ...(index % 2 && {borderDash: [7, 5], backgroundColor: 'transparent', pointRadius: 5.5}),
});

function throughputPlot({series, caches, unit, axis: title}, theme) {
  const sizes = series[0].points.map(point => point.size);
  const medians = series.flatMap(each => each.points.map(point => point.median)).filter(Boolean);
  const near = caches.filter(({size}) => size >= sizes[0] / 8 && size <= sizes.at(-1) * 8);
  const reach = [...sizes, ...near.map(cache => cache.size)];
  const colorOf = index => theme.series[index % theme.series.length];
  const datasets = series.map(
      ({name, points}, index) => dots(
          name,
          points.map(point => ({
                       x: point.size,
                       y: point.median,
                       tip: [`${name} at ${quantity(point.size, 'size')}`, medianText(point, unit)],
                     })),
          colorOf(index), curveLook(index)));
  const x = axis('size in bytes, log scale', size => quantity(size, 'size'), {
    type: 'logarithmic',
    min: lowest(reach) / 1.3,
    max: highest(reach) * 1.3,
    afterBuildTicks: ticksAt(scale => powerSteps(scale, 2, [1], 1.5 * tickCount(scale) + 2)),
  });
  const y = logAxis(title, unit, lowest(medians) / 1.3, highest(medians) * 1.3);
  const segments = series.flatMap(
      ({points}, index) => points.filter(hasInterval)
                               .map(
                                   ({size, low, high}) =>
                                       ({x: [size, size], y: [low, high], color: colorOf(index)})));
  const rules = near.map(({size, name}) => ({x: size, label: name}));
  return {height: 400, datasets, scales: {x, y}, marks: {segments, rules}};
}

/** A parameter that spans orders of magnitude gets logarithmic axes. */
function parameterPlot({series, parameter, unit, axis: title}, theme) {
  const points = series.flatMap(({points}, index) => points.map(point => ({...point, index})));
  const [left, right] = [lowest, highest].map(end => end(points.map(point => point.x)));
  const medians = points.map(point => point.median).filter(Boolean);
  const isWide = left > 0 && right / left >= 100;
  const colorOf = index => theme.series[index % theme.series.length];
  const datasets = series.map(
      ({name, points}, index) => dots(
          shorten(name, 60),
          points.map(
              point => ({x: point.x, y: point.median, tip: [point.name, medianText(point, unit)]})),
          colorOf(index), curveLook(index)));
  const room = (right - left) / 30;
  const name = shorten(parameter, 40);
  const x = isWide ? logAxis(name, '', left / 1.3, right * 1.3) :
                     quantityAxis(name, '', {min: left - room, max: right + room});
  const y = isWide ? logAxis(title, unit, lowest(medians) / 1.3, highest(medians) * 1.3) :
                     quantityAxis(title, unit, {min: 0, max: 1.1 * highest(medians)});
  const segments = points.filter(hasInterval).map(
      ({x, low, high, index}) => ({x: [x, x], y: [low, high], color: colorOf(index)}));
  return {height: 400, datasets, scales: {x, y}, marks: {segments}, legend: series.length > 1};
}

function barsPlot({series, unit, axis: title}, theme, width) {
  const rows = series.map(({name, points}, y) => ({name, y, ...points[0]}));
  const data = rows.map(
      row => ({x: row.median, y: row.y, row: row.y, tip: [row.name, medianText(row, unit)]}));
  const layout = namedRows(
      rows.map(row => row.name), rows.map(row => quantity(row.median, unit, 3)), width, 30, 18);
  return {
    areaHeight: layout.areaHeight,
    pointing: 'row',
    datasets: [dots('median', data, theme.better, {type: 'bar', indexAxis: 'y', barThickness: 18})],
    scales: {
      x: quantityAxis(
          title, unit, {min: 0, max: 1.03 * highest(rows.map(row => row.high ?? row.median))}),
      ...layout.scales,
    },
    marks: {
      labels: layout.labels,
      segments: rows.filter(hasInterval)
                    .map(({low, high, y}) => ({x: [low, high], y: [y, y], color: theme.text})),
    },
  };
}

/**
 * The axis range: where most of each row's samples lie, plus padding, so that one stall does not
 * flatten all the rest. A row has a mean only if its slow tail matters, and then the range covers
 * all its kept samples.
 */
function usualRange(rows) {
  const reaches = rows.flatMap(({kept, setAside, scale, mean}) => {
    const all = [...kept, ...setAside.map(sample => sample.value)];
    if (kept.length < 8) return all.map(value => value / scale);
    if (mean !== undefined) return [kept[0], kept.at(-1), mean].map(value => value / scale);
    const [low, high] = [0.1, 0.9].map(share => kept[Math.round(share * (kept.length - 1))]);
    const room = Math.max(2 * (high - low), 0.02 * Math.abs(high));
    return [Math.max(lowest(all), low - room) / scale, Math.min(highest(all), high + room) / scale];
  });
  return [lowest(reaches), highest(reaches)];
}

/** Jitter from -0.5 to 0.5. Steps of the golden ratio spread any range of indices evenly. */
const scatter = index => (0.5 + index * 0.618034) % 1 - 0.5;

/** Vertical offsets for a swarm of sorted values: the more neighbours, the wider the spread. */
function swarmOffsets(values, positionOf) {
  const positions = values.map(positionOf);
  let [first, end] = [0, 0];
  const crowds = positions.map(at => {
    while (at - positions[first] >= 0.012) ++first;
    while (end < positions.length && !(positions[end] - at >= 0.012)) ++end;
    return end - first;
  });
  const widest = Math.max(6, highest(crowds));
  return crowds.map((crowd, at) => 0.9 * scatter(at) * Math.sqrt((crowd - 1) / widest));
}

function distributionAxis({relative, axis: title, rows}, low, high) {
  if (!relative && low > 0 && high / low > 8)
    return logAxis(title, rows[0].unit, low / 1.2, high * 1.2);
  const room = 0.04 * (high - low || Math.abs(high) || 1);
  return relative ? ratioAxis(title, low - room, high + room, 'linear') :
                    quantityAxis(title, rows[0].unit, {min: low - room, max: high + room});
}

function quartileMarks(rows, thickness, theme) {
  const span = (row, from, to) => ({
    x: [row.quartiles[from] / row.scale, row.quartiles[to] / row.scale],
    y: [row.y - thickness / 2, row.y + thickness / 2],
  });
  return {
    boxes: rows.map(row => ({...span(row, 0, 2), color: faded(theme.neutral, 0.22)})),
    segments: rows.map(row => ({...span(row, 1, 1), color: theme.text, width: 2})),
  };
}

function distributionNote({quartiles, mean, unit}) {
  const median = quantity(quartiles?.[1] ?? null, unit, 3);
  return mean === undefined ? median : `${median}, mean ${quantity(mean, unit, 3)}`;
}

function distributionPlot(plot, theme, width) {
  const rows =
      plot.rows.map((row, y) => ({...row, y, scale: plot.relative && row.quartiles?.[1] || 1}));
  const x = distributionAxis(plot, ...usualRange(rows));
  const pitch = Math.max(36, 96 / rows.length);
  const layout =
      namedRows(rows.map(row => row.name), rows.map(distributionNote), width, pitch, 0.84 * pitch);
  const warp = x.type === 'logarithmic' ? Math.log : Number;
  const point = (row, value, offset, reason) => ({
    x: Math.min(Math.max(value / row.scale, x.min), x.max),
    y: row.y + offset * layout.thickness,
    row: row.y,
    isBeyond: value / row.scale < x.min || value / row.scale > x.max,
    tip: [row.name, quantity(value, row.unit, 4), ...(reason ? [`set aside: ${reason}`] : [])],
  });
  const kept = rows.flatMap(
      row => swarmOffsets(row.kept, value => warp(value / row.scale) / (warp(x.max) - warp(x.min)))
                 .map((offset, at) => point(row, row.kept[at], offset)));
  const setAside = rows.flatMap(
      row =>
          row.setAside.map(({value, reason}, at) => point(row, value, 0.6 * scatter(at), reason)));
  const means = rows.filter(row => row.mean !== undefined).map(row => ({
    ...point(row, row.mean, 0),
    tip: [row.name, `mean ${quantity(row.mean, row.unit, 4)}`],
  }));
  const arrows = (label, points, color, backgroundColor) =>
      dots(label, points.filter(each => each.isBeyond), color, {
        pointStyle: 'triangle',
        backgroundColor,
        pointRotation: ({raw}) => raw?.x === x.min ? -90 : 90
      });
  return {
    areaHeight: layout.areaHeight,
    pointing: 'row',
    datasets: [
      keptDots(kept.filter(each => !each.isBeyond), theme),
      setAsideDots(setAside.filter(each => !each.isBeyond), theme),
      arrows('kept, off scale', kept, theme.better, theme.better),
      arrows('set aside, off scale', setAside, theme.worse, 'transparent'),
      dots('mean', means, theme.text, {pointStyle: 'rectRot', pointRadius: 5.5}),
    ],
    scales: {x, ...layout.scales},
    marks: {
      labels: layout.labels,
      ...quartileMarks(rows.filter(row => row.quartiles), layout.thickness, theme),
    },
  };
}

function clockPlot({kept, setAside, stages, count, unit, axis: title}, theme) {
  const point = ({x, y, name, reason}) =>
      ({x, y, tip: [name, quantity(y, unit, 4), ...(reason ? [`set aside: ${reason}`] : [])]});
  const speeds = [...kept, ...setAside].map(each => each.y);
  // Padding of at least 2% keeps a steady clock from looking erratic.
  const room = Math.max(0.05 * (highest(speeds) - lowest(speeds)), 0.02 * highest(speeds));
  const steps = scale => roundSteps(0, count, tickCount(scale)).filter(Number.isInteger);
  return {
    height: 300,
    datasets: [keptDots(kept.map(point), theme), setAsideDots(setAside.map(point), theme)],
    scales: {
      x: axis(
          'sample, round by round', value => value.toLocaleString('en'),
          {min: 0, max: count + 1, afterBuildTicks: ticksAt(steps)}),
      y: quantityAxis(title, unit, {min: lowest(speeds) - room, max: highest(speeds) + room}),
    },
    marks:
        {rules: stages.map(({x, name}) => ({x: x - 0.5, label: shorten(name, 16), starts: true}))},
  };
}

function intervalsPlot({points, end, axis: title}, theme) {
  const point = ({x, y}) => ({x, y, tip: [`until ${x.toFixed(3)} s`, quantity(y, '', 4)]});
  const top = 1.05 * highest(points.map(each => each.y)) || 1;
  const line = {showLine: true, borderWidth: 1.5, pointRadius: points.length > 100 ? 0 : 2};
  return {
    height: 220,
    datasets: [dots(title, points.map(point), theme.better, line)],
    scales: {
      x: quantityAxis('seconds', '', {min: 0, max: end}),
      y: quantityAxis(title, '', {min: 0, max: top}),
    },
    marks: {},
  };
}
