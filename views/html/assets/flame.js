// Draws the flame graph on its canvas, and answers the pointer, the keys and the controls.

const BAR_HEIGHT = matchMedia('(pointer: coarse)').matches ? 24 : 18;
const MOST_ROWS = 300;  // A canvas has a largest size. Zooming reaches deeper frames.
const SHOWN_CALLERS = 3;
const OFF_CPU = new Set(['[sleeping]', '[waiting for a core]']);

class FlameGraph {
  constructor(section) {
    const find = selector => section.querySelector(selector);
    this.data = JSON.parse(find('script').textContent);
    this.stacks = unpackStacks(this.data.stacks);
    this.canvas = find('canvas');
    this.details = find('#details');
    this.matching = new Set();
    this.setDirection(find('#direction').value);
    this.listen(find);
  }

  listen(find) {
    const {canvas} = this;
    find('#direction').addEventListener('change', ({target}) => this.setDirection(target.value));
    find('#reset').addEventListener('click', () => this.zoom(this.tree.root));
    find('#search').addEventListener(
        'input', ({target}) => find('#matches').textContent = this.search(target.value));
    canvas.addEventListener('pointermove', event => this.describe(this.nodeAt(event) ?? this.focus));
    canvas.addEventListener('pointerleave', () => this.describe(this.focus));
    canvas.addEventListener('click', event => this.zoom(this.nodeAt(event)));
    canvas.addEventListener('keydown', event => {
      const target = this.neighbour(event.key);
      if (target) event.preventDefault();
      this.zoom(target);
    });
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.draw());
    new ResizeObserver(() => canvas.clientWidth !== this.drawnWidth && this.draw()).observe(canvas);
  }

  setDirection(direction) {
    this.tree = new FlameTree(this.data, this.stacks, direction);
    this.zoom(this.tree.root);
  }

  zoom(node) {
    if (!node) return;
    this.focus = node;
    this.describe(node);
    this.draw();
    if (this.canvas.getBoundingClientRect().top < 0) this.details.parentElement.scrollIntoView();
  }

  neighbour(key) {
    const {focus, tree} = this;
    const siblings = focus.parent?.children ?? [];
    return {
      ArrowUp: focus.parent,
      ArrowDown: tree.childrenOf(focus)[0],
      ArrowLeft: siblings[siblings.indexOf(focus) - 1],
      ArrowRight: siblings[siblings.indexOf(focus) + 1],
      Escape: tree.root,
    }[key];
  }

  /** Returns what was found, in words. */
  search(text) {
    const part = text.toLowerCase();
    this.matching = new Set(this.data.frames.flatMap(
        ([name], frame) => part && name.toLowerCase().includes(part) ? [frame] : []));
    this.draw();
    if (!part) return '';
    return `${this.matching.size} found, in ${(100 * this.tree.shareWith(this.matching)).toFixed(1)}%`;
  }

  nodeAt({offsetX, offsetY}) {
    const row = Math.floor(offsetY / BAR_HEIGHT);
    return this.bars.find(bar => bar.row === row && bar.x <= offsetX && offsetX < bar.x + bar.width)?.node;
  }

  nameOf(node) {
    return node.parent ? this.data.frames[node.frame][0] : 'all';
  }

  describe(node) {
    const amount = value => quantity(Math.abs(value), this.data.unit, 3);
    const [, module, isInlined] = this.data.frames[node.frame] ?? [];
    const [base, changed] = node.values;
    let cost = `${amount(base)}, ${(100 * base / (this.tree.root.width || 1)).toFixed(1)}%`;
    if (changed !== undefined) {
      const error = node.path?.error === undefined ? '' : ` ±${amount(node.path.error)}`;
      const noise = this.tree.changeOf(node) || this.data.isExact || !node.parent ? '' : ', noise';
      cost = `${amount(base)} → ${amount(changed)} ` +
          `(${changed < base ? '-' : '+'}${amount(changed - base)}${error}${noise})`;
    }
    this.details.textContent = `${cost}: ${this.nameOf(node)}${isInlined ? ', inlined' : ''}` +
        (module ? ` in ${module}` : '');
  }

  /** The focus at full width, below the root and its nearest callers, and all that can be seen below it. */
  layOut(width) {
    const above = [];
    for (let node = this.focus.parent; node; node = node.parent)
      if (above.length < SHOWN_CALLERS || !node.parent) above.unshift(node);
    const bars = above.map((node, row) => ({node, row, x: 0, width, isAbove: true}));
    const scale = width / (this.focus.width || 1);
    bars.push({node: this.focus, row: above.length, x: 0, width});
    for (let next = above.length; next < bars.length && bars[next].row < MOST_ROWS; ++next) {
      let {x} = bars[next];
      for (const node of this.tree.childrenOf(bars[next].node)) {
        if (node.width * scale < 0.5) break;
        bars.push({node, row: bars[next].row + 1, x, width: node.width * scale});
        x += node.width * scale;
      }
    }
    return bars;
  }

  /** Hue, saturation and strength, the last from 0 to 1. */
  tintOf(node) {
    const name = this.nameOf(node);
    if (this.matching.has(node.frame)) return [300, 70, 0.9];
    if (node.values.length > 1) {
      const change = this.tree.changeOf(node) / Math.max(...node.values, 1);
      return change === 0 ? [0, 0, 0.2] : [change > 0 ? 22 : 205, 90, 0.3 + 0.7 * Math.abs(change)];
    }
    if (OFF_CPU.has(name)) return [205, 70, 0.6];
    if (!node.parent || name.startsWith('[')) return [0, 0, 0.2];
    const hash = text => [...text].reduce((sum, sign) => (sum * 31 + sign.codePointAt(0)) % 997, 7) / 997;
    return [10 + 42 * hash(this.data.frames[node.frame][1]), 80, 0.3 + 0.4 * hash(name.slice(0, 60))];
  }

  draw() {
    const {canvas} = this;
    const width = this.drawnWidth = canvas.clientWidth;
    this.bars = this.layOut(width);
    const height = (this.bars.at(-1).row + 1) * BAR_HEIGHT;
    const density = Math.min(devicePixelRatio, 2);
    canvas.style.height = `${height}px`;
    [canvas.width, canvas.height] = [width * density, height * density];
    const isDark = matchMedia('(prefers-color-scheme: dark)').matches;
    const {color, fontFamily} = getComputedStyle(canvas);
    const context = canvas.getContext('2d');
    context.scale(density, density);
    context.font = `12px ${fontFamily}`;
    context.textBaseline = 'middle';
    for (const {node, row, x, width: length, isAbove} of this.bars) {
      const [hue, saturation, strength] = this.tintOf(node);
      const y = row * BAR_HEIGHT;
      context.globalAlpha = isAbove ? 0.6 : 1;
      context.fillStyle =
          `hsl(${hue} ${saturation}% ${isDark ? 20 + 14 * strength : 90 - 28 * strength}%)`;
      context.fillRect(x, y, length > 3 ? length - 1 : length, BAR_HEIGHT - 1);
      if (length < 24) continue;
      context.save();
      context.beginPath();
      context.rect(x, y, length - 4, BAR_HEIGHT);
      context.clip();
      context.fillStyle = color;
      context.fillText(this.nameOf(node).slice(0, length / 3), x + 3, y + BAR_HEIGHT / 2);
      context.restore();
    }
  }
}

const flame = new FlameGraph(document.getElementById('flame'));
