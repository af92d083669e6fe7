// Number formatting, and the axes that the plots share. The scripts are concatenated, this one
// first.
'use strict';

const ROOM_FOR_AXIS = 90;  // In pixels.

const UNITS = new Map([
  ['ns', [1000, [' ns', ' us', ' ms', ' s']]],
  ['Hz', [1000, [' Hz', ' kHz', ' MHz', ' GHz']]],
  ['bytes/s', [1000, [' B/s', ' kB/s', ' MB/s', ' GB/s', ' TB/s']]],
  ['bytes', [1024, [' B', ' KiB', ' MiB', ' GiB', ' TiB']]],
  ['size', [1024, ['', 'K', 'M', 'G', 'T']]],
]);

/** The divisor and the suffix for values of about this size. */
function prefixFor(size, unit) {
  const [step, suffixes] = UNITS.get(unit) ??
      [1000, ['', 'k', 'M', 'G', 'T', 'P'].map(prefix => unit ? `${prefix} ${unit}` : prefix)];
  let power = 0;
  while (power + 1 < suffixes.length && Math.abs(size) >= step ** (power + 1)) ++power;
  return [step ** power, suffixes[power]];
}

/** Formats a value with `digits` significant digits, or by default with up to four. */
function quantity(value, unit, digits) {
  if (value === null) return 'n/a';
  const [divisor, suffix] = prefixFor(value, unit);
  const rounded = (value / divisor).toPrecision(digits ?? 4);
  return (digits && !rounded.includes('e') ? rounded : Number(rounded)) + suffix;
}

function withInterval(text, {low, high}, format) {
  return low === null || high === null ? text : `${text} (${format(low)} to ${format(high)})`;
}

function medianText(point, unit) {
  const format = value => quantity(value, unit, 4);
  return withInterval(format(point.median), point, format);
}

const signed = (value, text) => (value > 0 ? '+' : '') + text;

/** Formats a ratio as a percentage change, the way that the tables do. */
function percentChange(ratio) {
  const percent = 100 * (ratio - 1);
  const size = Math.abs(percent);
  return signed(percent, percent.toFixed(size === 0 || size >= 100 ? 0 : size < 1 ? 2 : 1)) + '%';
}

/**
 * Shortens a name by replacing its middle with an ellipsis, as names tend to differ at their ends.
 */
function shorten(name, most) {
  const letters = [...name];
  if (letters.length <= most) return name;
  const head = Math.ceil((most - 1) / 2);
  return [...letters.slice(0, head), '…', ...letters.slice(head + 1 - most)].join('');
}

const isNarrow = chart => chart.width < 560;
const lowest = values => values.reduce((a, b) => Math.min(a, b), Infinity);
const highest = values => values.reduce((a, b) => Math.max(a, b), -Infinity);

/**
 * A callback that puts ticks at the values from `valuesOf(scale)` that lie in the scale's range.
 */
const ticksAt = valuesOf => scale => {
  scale.ticks = valuesOf(scale)
                    .filter(value => value >= scale.min && value <= scale.max)
                    .map(value => ({value}));
};

/** Multiples of 1, 2 or 5 times a power of ten, at most about `count` of them. */
function roundSteps(min, max, count) {
  const decade = 10 ** Math.floor(Math.log10((max - min) / count));
  const step = decade * [1, 2, 5, 10].find(factor => (max - min) / (factor * decade) <= count);
  const first = Math.ceil(min / step);
  return Array.from({length: Math.floor(max / step) - first + 1}, (_, at) => (first + at) * step);
}

/**
 * Tick values for a log axis: each of `factors` times each power of `base` around the range,
 * thinned to about `count` values at most.
 */
function powerSteps({min, max}, base, factors, count) {
  const first = Math.floor(Math.log(min) / Math.log(base));
  const last = Math.ceil(Math.log(max) / Math.log(base));
  const stride = Math.ceil((last - first) * factors.length / count) || 1;
  if (stride > 1 && factors.length > 1) return powerSteps({min, max}, base, [1], count);
  return Array.from({length: last - first + 1}, (_, at) => first + at)
      .filter(power => power % stride === 0)
      .flatMap(power => factors.map(factor => factor * base ** power));
}

const tickCount = scale => Math.max(4, scale.isHorizontal() ? scale.chart.width / 120 : 7);

function axis(title, callback, options) {
  return {
    type: 'linear',
    title: {display: Boolean(title), text: title},
    ticks: {callback, maxRotation: 0, autoSkipPadding: 12},
    ...options,
  };
}

/** A linear axis whose ticks share one unit prefix, with enough decimals to tell them apart. */
function quantityAxis(title, unit, options) {
  const label = (value, _, ticks) => {
    const [divisor, suffix] = prefixFor(highest(ticks.map(tick => Math.abs(tick.value))), unit);
    const step = ticks.length > 1 ? (ticks[1].value - ticks[0].value) / divisor : 1;
    const decimals = Math.min(12, Math.max(0, Math.ceil(-Math.log10(step) - 1e-6)));
    return (value / divisor).toFixed(decimals) + suffix;
  };
  const afterBuildTicks = ticksAt(scale => roundSteps(scale.min, scale.max, tickCount(scale)));
  return axis(title, label, {afterBuildTicks, ...options});
}

function logAxis(title, unit, min, max) {
  const steps = scale => max / min < 5 ? roundSteps(min, max, tickCount(scale)) :
                                         powerSteps(scale, 10, [1, 2, 5], 2 * tickCount(scale));
  return axis(
      `${title}, log scale`, value => quantity(value, unit),
      {type: 'logarithmic', min, max, afterBuildTicks: ticksAt(steps)});
}

/** An axis of ratios, labelled as percentages if they are near 1, and as factors otherwise. */
function ratioAxis(title, min, max, type) {
  const isNear = max / min < 4 || type === 'linear';
  const steps = scale => isNear ?
      roundSteps(min - 1, max - 1, tickCount(scale) - (type === 'linear' ? 0 : 0.7))
          .map(share => 1 + share) :
      powerSteps(scale, max / min > 1000 ? 10 : 2, [1], tickCount(scale) + 2);
  const label = value => {
    if (isNear) return signed(value - 1, Number((100 * (value - 1)).toPrecision(4))) + '%';
    return value < 1 ? `1/${Math.round(1 / value)}x` : `${value}x`;
  };
  return axis(title, label, {type, min, max, afterBuildTicks: ticksAt(steps)});
}

const ruler = document.createElement('canvas').getContext('2d');

function textWidth(text) {
  ruler.font = Chart.helpers.toFont(Chart.defaults.font).string;
  return ruler.measureText(text).width;
}
