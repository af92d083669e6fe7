"""Headless Chromium, and what it shows of a report."""
import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage")

# What Chart.js holds for each figure, and how much of its plotting area is strongly painted.
CHARTS = """
return [...document.querySelectorAll('figure')].map(figure => {
  const canvas = figure.querySelector('canvas');
  const chart = Chart.getChart(canvas);
  const {left, top, width, height} = chart.chartArea;
  // A copy, since reading a canvas twice draws a warning.
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
  copy.drawImage(canvas, 0, 0);
  const pixels = copy.getImageData(left, top, width, height).data;
  let inked = 0;
  for (let at = 0; at < pixels.length; at += 4) {
    const rgb = [pixels[at], pixels[at + 1], pixels[at + 2]];
    inked += pixels[at + 3] > 100 && (Math.max(...rgb) < 220 && Math.max(...rgb) > 80
                                      || Math.max(...rgb) - Math.min(...rgb) > 60);
  }
  // Each text that is painted, with its box on the canvas.
  const written = [];
  chart.ctx.fillText = function(text, x, y) {
    const size = this.measureText(text);
    const [from, to] = [[-size.actualBoundingBoxLeft, -size.actualBoundingBoxAscent],
                        [size.actualBoundingBoxRight, size.actualBoundingBoxDescent]]
      .map(([dx, dy]) => this.getTransform().transformPoint({x: x + dx, y: y + dy}));
    if (text) written.push({text, left: Math.min(from.x, to.x), right: Math.max(from.x, to.x),
                            top: Math.min(from.y, to.y), bottom: Math.max(from.y, to.y)});
    CanvasRenderingContext2D.prototype.fillText.call(this, text, x, y);
  };
  chart.draw();
  delete chart.ctx.fillText;
  const {y: rows} = chart.scales;
  const rowTexts = !rows.options.reverse ? [] : Array.from(
    {length: Math.round(rows.max - rows.min)},
    (_, row) => written.filter(({top, bottom}) =>
      Math.floor(rows.getValueForPixel((top + bottom) / 2) - rows.min) === row)
      .map(({text}) => text));
  const each = (items, entry) => Object.fromEntries(items.map(entry));
  const scales = Object.values(chart.scales);
  return {
    kind: figure.dataset.kind, text: figure.innerText, alternative: canvas.ariaLabel, inked, width,
    written, size: [canvas.width, canvas.height], area: chart.chartArea,
    names: rowTexts.map(texts => texts.slice(0, -1).join('')),
    notes: rowTexts.map(texts => texts.at(-1)),
    color: chart.scales.x.options.ticks.color,
    points: each(chart.data.datasets, set => [set.label, set.data]),
    shapes: each(chart.data.datasets, set => [set.label, set.pointStyle ?? 'circle']),
    titles: each(scales, scale => [scale.id, scale.options.title.text]),
    ticks: each(scales, scale => [scale.id, scale.ticks.map(tick => tick.label)]),
    ranges: each(scales, scale => [scale.id, [scale.min, scale.max]]),
    types: each(scales, scale => [scale.id, scale.type]),
    rules: chart.config.options.plugins.marks.rules ?? [],
  };
});
"""

# The colour of each element that has text, and of what lies behind it.
TEXT_COLORS = """
const behind = element => {
  const color = getComputedStyle(element).backgroundColor;
  return color === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : color;
};
return [...document.body.querySelectorAll(':not(script, noscript)')]
  .filter(element => [...element.childNodes].some(node => node.data?.trim()))
  .map(element => [getComputedStyle(element).color, behind(element)]);
"""

TOOLTIP = """
const chart = Chart.getChart(document.querySelectorAll('canvas')[arguments[0]]);
chart.tooltip.setActiveElements([{datasetIndex: 0, index: 0}], {x: 0, y: 0});
return chart.tooltip.title.join('');
"""

# Scrolls to a place in a chart, given in its axes' units, and returns where it is in the window.
PLACE = """
const [index, x, y] = arguments;
const canvas = document.querySelectorAll('canvas')[index];
const {scales} = Chart.getChart(canvas);
const place = [x === null ? 2 : scales.x.getPixelForValue(x), scales.y.getPixelForValue(y)];
scrollBy(0, canvas.getBoundingClientRect().top + place[1] - innerHeight / 2);
const {left, top} = canvas.getBoundingClientRect();
return [left + place[0], top + place[1]];
"""

# Chart.js handles the pointer in the next frame.
SHOWN_TOOLTIP = """
const [index, done] = arguments;
const {tooltip} = Chart.getChart(document.querySelectorAll('canvas')[index]);
requestAnimationFrame(() => requestAnimationFrame(() => done(
  tooltip.opacity ? [tooltip.title.join(''), ...tooltip.body.flatMap(part => part.lines)] : [])));
"""

# For each row of a table that is scrolled sideways by so much: the texts that are wholly in sight.
TABLE_IN_SIGHT = """
const frame = document.querySelector('.table');
frame.scrollLeft = arguments[0];
const {left, right} = frame.getBoundingClientRect();
return [...frame.querySelectorAll('tbody tr')].map(row =>
  [...row.querySelectorAll('td, div')].filter(element => {
    const box = element.getBoundingClientRect();
    return !element.children.length && box.width > 0 && box.left >= left && box.right <= right;
  }).map(element => element.innerText));
"""


def luminance(color):
    """As WCAG defines it, of `#rrggbb` or `rgb(r, g, b)`."""
    parts = bytes.fromhex(color[1:]) if color[0] == "#" else map(int, color[4:-1].split(","))
    linear = [part / 255 / 12.92 if part <= 10 else ((part / 255 + 0.055) / 1.055) ** 2.4
              for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(one, other):
    darker, lighter = sorted((luminance(one), luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def check_texts(chart):
    """None leaves its canvas, and none covers another."""
    width, height = chart["size"]
    for at, one in enumerate(chart["written"]):
        assert -1 <= one["left"] and one["right"] <= width + 1, one
        assert -1 <= one["top"] and one["bottom"] <= height + 1, one
        for other in chart["written"][:at]:
            assert (one["right"] <= other["left"] or other["right"] <= one["left"]
                    or one["bottom"] <= other["top"] or other["bottom"] <= one["top"]), (one, other)


class Browser:
    def __init__(self):
        chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
        assert chromium and driver, "chromium and chromedriver must be on PATH"
        options = webdriver.ChromeOptions()
        options.binary_location = chromium
        for flag in FLAGS + (("--no-sandbox",) if os.geteuid() == 0 else ()):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(driver), options=options)
        self.evaluate = self.driver.execute_script

    def set_scheme(self, scheme):
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def set_width(self, width, height=800):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def open(self, path, width=1100, scheme="light"):
        """Returns the charts, having checked what must hold of every page."""
        self.driver.get("about:blank")
        self.set_width(width)
        self.set_scheme(scheme)
        self.requests(), self.complaints()  # Those of earlier pages.
        self.driver.get(path.as_uri())
        complaints, requests = self.complaints(), self.requests()
        assert complaints == [], complaints
        assert requests == [path.as_uri()], requests
        assert self.evaluate("const page = document.documentElement;"
                             "return page.scrollWidth <= page.clientWidth"), "the page overflows"
        charts = self.charts()
        for chart in charts:
            assert chart["inked"] > 5 and chart["width"] > 120 and chart["alternative"], chart
            check_texts(chart)
        return charts

    def complaints(self):
        """What the console has had since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        """Since the last call."""
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        urls = [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]
        return [url for url in urls if not url.startswith("data:")]

    def charts(self):
        return self.evaluate(CHARTS)

    def text(self):
        return self.evaluate("return document.body.innerText")

    def tooltip_title(self, chart):
        return self.evaluate(TOOLTIP, chart)

    def point_at(self, chart, x, y):
        """Moves the mouse there, and returns the tooltip's lines. No `x` is the left edge."""
        left, top = self.evaluate(PLACE, chart, x, y)
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent",
                                    {"type": "mouseMoved", "x": left, "y": top})
        return self.driver.execute_async_script(SHOWN_TOOLTIP, chart)

    def table_in_sight(self, scrolled=0):
        return self.evaluate(TABLE_IN_SIGHT, scrolled)

    def on_first_screen(self, selector):
        """The element's text, which must be in sight without scrolling."""
        text, bottom = self.evaluate(
            "const element = document.querySelector(arguments[0]);"
            "return [element.innerText, element.getBoundingClientRect().bottom + scrollY]",
            selector)
        assert bottom <= self.evaluate("return innerHeight")
        return text

    def background(self):
        return self.evaluate("return getComputedStyle(document.body).backgroundColor")

    def least_contrast(self):
        """Of all text, that in the charts included."""
        pairs = self.evaluate(TEXT_COLORS)
        pairs += [(chart["color"], self.background()) for chart in self.charts()]
        return min(contrast(*pair) for pair in pairs)
