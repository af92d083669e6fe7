// The layout of plots with rows. Row n is drawn around y = n, and row 0 is at the top. A layout has
//   scales, labels   for the plot's scales and marks
//   areaHeight       of all rows, in pixels
//   thickness        how much of y a row's marks may take

const LINE_HEIGHT = 15;
const LABEL_GAP = 14;
const LONGEST_ROW_NAME = 300;

/** Each row takes one unit of y, of which `above` lies above its marks' centre. */
function rowAxis(count, above, labels, options) {
  return {
    type: 'linear',
    reverse: true,
    offset: false,
    min: -above,
    max: count - above,
    grid: {display: false, drawBorder: false, offset: false, drawTicks: labels.length > 0},
    ticks: {autoSkip: false, callback: row => labels[row]},
    afterBuildTicks(scale) { scale.ticks = labels.map((_, value) => ({value})); },
    // Chart.js would cut labels off at a quarter of the width.
    afterFit(scale) { scale.width = columnWidth(labels); },
    ...options,
  };
}

const columnWidth = labels => highest([0, ...labels.map(label => LABEL_GAP + textWidth(label))]);

/**
 * Wraps a name into lines, after a slash or a space if possible. The last line leaves room for the
 * note.
 */
function nameLines(name, note, width) {
  const lines = [''];
  const fits = more => textWidth(lines.at(-1) + more) <= width;
  for (const word of name.split(/(?<=[/ ])/u)) {
    for (const piece of textWidth(word) <= width ? [word] : word) {
      if (!fits(piece)) lines.push('');
      lines[lines.length - 1] += piece;
    }
  }
  return textWidth(lines.at(-1)) + LABEL_GAP + textWidth(note) <= width ? lines : [...lines, ''];
}

/**
 * Lays out rows that each show their whole name and their note. These go to the left and right of
 * the marks if that leaves the marks half of the width, and above the marks otherwise. `pitch` is a
 * row's height in the first layout, and `thickness` is the height of its marks, both in pixels.
 */
function namedRows(wholeNames, notes, width, pitch, thickness) {
  const names = wholeNames.map(name => shorten(name, LONGEST_ROW_NAME));
  const count = names.length;
  if (columnWidth(names) + columnWidth(notes) <= width / 2) {
    return {
      scales:
          {y: rowAxis(count, 0.5, names), notes: rowAxis(count, 0.5, notes, {position: 'right'})},
      areaHeight: count * pitch,
      thickness: thickness / pitch,
    };
  }
  // The first and last tick labels of the x axis may each narrow the plot by half of their width.
  const room = width - 56;
  const rise = thickness / 2 + 1;
  const labels = names.map(
      (name, y) => ({y, rise, lines: nameLines(name, notes[y], room), note: notes[y]}));
  const above = LINE_HEIGHT * highest(labels.map(label => label.lines.length)) + rise + 4;
  const height = above + rise + 4;
  return {
    scales: {y: rowAxis(count, above / height, [])},
    labels,
    areaHeight: count * height,
    thickness: thickness / height,
  };
}

const unnamedRows = (count, areaHeight) =>
    ({scales: {y: rowAxis(count, 0.5, [])}, areaHeight, thickness: 1});
