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
  const each = (items, entry) => Object.fromEntries(items.map(entry));
  const scales = Object.values(chart.scales);
  return {
    kind: figure.dataset.kind, text: figure.innerText, alternative: canvas.ariaLabel, inked, width,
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


def luminance(color):
    """As WCAG defines it, of `#rrggbb` or `rgb(r, g, b)`."""
    parts = bytes.fromhex(color[1:]) if color[0] == "#" else map(int, color[4:-1].split(","))
    linear = [part / 255 / 12.92 if part <= 10 else ((part / 255 + 0.055) / 1.055) ** 2.4
              for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(one, other):
    darker, lighter = sorted((luminance(one), luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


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

    def background(self):
        return self.evaluate("return getComputedStyle(document.body).backgroundColor")

    def least_contrast(self):
        """Of all text, that in the charts included."""
        pairs = self.evaluate(TEXT_COLORS)
        pairs += [(chart["color"], self.background()) for chart in self.charts()]
        return min(contrast(*pair) for pair in pairs)
