// The tree of a flame graph. A node's children are found only when they are needed, so the number of
// stacks hardly matters.

function unpackStacks(packed) {
  let before = [];
  return packed.map(([shared, ...own]) => before = before.slice(0, shared).concat(own));
}

class FlameTree {
  /** `direction` is `first` or `last`: where the callers are. */
  constructor(data, stacks, direction) {
    this.data = data;
    this.stacks = stacks;
    this.direction = direction;
    this.paths = new Map(data.paths[direction].map(
        ([parent, frame, error], id) => [`${parent} ${frame}`, {id, error}]));
    this.root = this.makeNode(null, -1, stacks.map((_, index) => index));
  }

  makeNode(parent, frame, members) {
    const values = this.data.values.map(side => members.reduce((sum, at) => sum + side[at], 0));
    const path = parent ? this.paths.get(`${parent.path?.id} ${frame}`) : {id: -1};
    const width = values.reduce((sum, value) => sum + value) / values.length;
    return {parent, frame, members, values, width, path, depth: parent ? parent.depth + 1 : 0};
  }

  /** The widest first. */
  childrenOf(node) {
    if (node.children) return node.children;
    const groups = new Map();
    for (const member of node.members) {
      const stack = this.stacks[member];
      const frame = stack[this.direction === 'first' ? node.depth : stack.length - 1 - node.depth];
      if (frame === undefined) continue;
      if (!groups.has(frame)) groups.set(frame, []);
      groups.get(frame).push(member);
    }
    node.children = [...groups].map(([frame, members]) => this.makeNode(node, frame, members))
                        .sort((a, b) => b.width - a.width);
    return node.children;
  }

  /** The second side's value less the first's, or 0 if that is within its error. */
  changeOf(node) {
    const change = node.values[1] - node.values[0];
    return Math.abs(change) > (this.data.isExact ? 0 : node.path?.error ?? Infinity) ? change : 0;
  }

  /** The share of the stacks that have one of the frames. Each stack counts once. */
  shareWith(frames) {
    const members = this.root.members.filter(at => this.stacks[at].some(each => frames.has(each)));
    return this.makeNode(null, -1, members).width / this.root.width;
  }
}
