// Which point the pointer means. A plot chooses by its `pointing`:
//   mark     the nearest point
//   row      the nearest of those whose `row` is under the pointer, from its name to its note
//   column   the nearest from left to right, at any height

/**
 * The nearest point, in the form that a Chart.js interaction mode returns. A point at an infinite
 * distance is never chosen.
 */
function nearestPoint(chart, distanceTo) {
  let found = [];
  let least = Infinity;
  chart.data.datasets.forEach(({data}, datasetIndex) => {
    chart.getDatasetMeta(datasetIndex).data.forEach((element, index) => {
      if (!data[index].tip || data[index].y === null) return;
      const distance = distanceTo(element, data[index]);
      if (distance < least) [least, found] = [distance, [{element, datasetIndex, index}]];
    });
  });
  return found;
}

const straightDistance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

Object.assign(globalThis.Chart?.Interaction.modes ?? {}, {
  mark: (chart, event) =>
      chart.isPointInArea(event) ? nearestPoint(chart, at => straightDistance(at, event)) : [],
  column: (chart, event) =>
      chart.isPointInArea(event) ? nearestPoint(chart, at => Math.abs(at.x - event.x)) : [],
  row(chart, event) {
    const row = Math.floor(chart.scales.y.getValueForPixel(event.y) - chart.scales.y.min);
    return nearestPoint(
        chart, (at, point) => point.row === row ? straightDistance(at, event) : Infinity);
  },
});

// Outside the plotting area Chart.js does not call the interaction mode, and would keep showing the
// last point's tooltip. So treat every event as inside.
const pointerPlugin = {
  id: 'pointer',
  beforeEvent(_, event) { event.inChartArea = true; },
};
