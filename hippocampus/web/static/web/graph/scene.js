// Draws the graph on a canvas, and maps between the screen and the layout.

const MOST_LABELS = 70;
const LABEL_CHARS = 32;
const CLOSED = new Set(["resolved", "superseded"]);

export class Scene {
  // The layout's point at the centre of the canvas, and pixels per unit.
  view = { x: 0, y: 0, scale: 1 };
  // The nodes that stand out while the rest fade; null for all.
  lit = null;
  focus = null;
  namesAll = false;

  constructor(canvas, nodes, links, suggested) {
    Object.assign(this, { canvas, links, suggested });
    this.nodes = nodes.toSorted((a, b) => a.project.localeCompare(b.project));
    this.context = canvas.getContext("2d");
    this.byImportance = nodes.toSorted((a, b) => b.near.size - a.near.size);
    this.measure();
  }

  measure() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const style = getComputedStyle(this.canvas);
    Object.assign(this, { width, height, ink: style.color, paper: style.backgroundColor, line: style.borderTopColor });
    this.font = `12px ${style.fontFamily}`;
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
  }

  fit(nodes = this.nodes.filter((node) => !node.hidden)) {
    if (!nodes.length) return;
    const [xs, ys] = [nodes.map((node) => node.x), nodes.map((node) => node.y)];
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const scale = Math.min((this.width - 90) / (right - left + 1), (this.height - 70) / (bottom - top + 1), 2.6);
    this.view = { x: (left + right) / 2, y: (top + bottom) / 2, scale: Math.max(scale, 0.02) };
  }

  toLayout(x, y) {
    const { view } = this;
    return { x: view.x + (x - this.width / 2) / view.scale, y: view.y + (y - this.height / 2) / view.scale };
  }

  pan(dx, dy) {
    this.view.x -= dx / this.view.scale;
    this.view.y -= dy / this.view.scale;
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const before = this.toLayout(x, y);
    this.view.scale = Math.max(0.02, Math.min(8, this.view.scale * factor));
    const after = this.toLayout(x, y);
    this.view.x += before.x - after.x;
    this.view.y += before.y - after.y;
  }

  nodeAt(x, y, slack) {
    let [nearest, gap] = [null, slack];
    for (const node of this.nodes) {
      const distance = Math.hypot(node.sx - x, node.sy - y) - node.radius;
      if (node.onScreen && distance < gap) [nearest, gap] = [node, distance];
    }
    return nearest;
  }

  draw() {
    const { context, view, width, height } = this;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, height);
    const size = Math.max(0.45, Math.min(Math.sqrt(view.scale), 1.6));
    for (const node of this.nodes) {
      node.sx = (node.x - view.x) * view.scale + width / 2;
      node.sy = (node.y - view.y) * view.scale + height / 2;
      node.radius = size * Math.min(3.6 + 1.3 * Math.sqrt(node.near.size), 14);
      node.onScreen = !node.hidden && node.sx > -20 && node.sx < width + 20 && node.sy > -20 && node.sy < height + 20;
    }
    const faint = (this.lit ? 0.3 : 1) * (this.links.length > 500 ? 0.22 : 0.45);
    this.drawLinks(this.links, faint);
    context.setLineDash([3, 4]);
    this.drawLinks(this.suggested, faint);
    context.setLineDash([]);
    this.drawLinks(this.links.filter(({ source, target }) => source === this.focus || target === this.focus), 0.95);
    this.drawNodes();
    this.drawLabels();
  }

  drawLinks(links, alpha) {
    const { context } = this;
    Object.assign(context, { globalAlpha: alpha, strokeStyle: this.line, lineWidth: 1 / devicePixelRatio });
    // Stroked one by one: a single path of thousands of crossing lines is far slower to fill.
    for (const { source, target } of links) {
      if (source.hidden || target.hidden || !(source.onScreen || target.onScreen)) continue;
      context.beginPath();
      context.moveTo(source.sx, source.sy);
      context.lineTo(target.sx, target.sy);
      context.stroke();
    }
  }

  drawNodes() {
    const { context } = this;
    context.lineWidth = 1.25;
    let colour;
    for (const node of this.nodes) {
      if (!node.onScreen) continue;
      context.globalAlpha = this.lit && !this.lit.has(node) ? 0.15 : CLOSED.has(node.status) ? 0.5 : 1;
      // Setting a colour parses it, so the nodes come grouped by project.
      if (node.colour !== colour) context.fillStyle = colour = node.colour;
      this.circle(node, 0);
      context.fill();
      if (node.status === "pending" || node === this.focus) {
        context.strokeStyle = node === this.focus ? this.ink : node.colour;
        this.circle(node, 2.5);
        context.stroke();
      }
    }
  }

  circle(node, margin) {
    this.context.beginPath();
    this.context.arc(node.sx, node.sy, node.radius + margin, 0, 2 * Math.PI);
  }

  // The focus and its neighbours are named first, then the best-linked, and a name that would cover another is left out.
  drawLabels() {
    const { context } = this;
    Object.assign(context, { globalAlpha: 1, font: this.font, textAlign: "center", lineJoin: "round", lineWidth: 3 });
    Object.assign(context, { strokeStyle: this.paper, fillStyle: this.ink });
    const most = this.namesAll || this.lit || this.view.scale > 0.9 ? MOST_LABELS : 12;
    const taken = [];
    let tried = 0;
    for (const node of this.focus ? new Set([this.focus, ...this.focus.near, ...this.byImportance]) : this.byImportance) {
      if (!node.onScreen || (this.lit && !this.lit.has(node))) continue;
      if (tried++ >= most) break;
      node.label ??= [...node.name].length > LABEL_CHARS ? `${[...node.name].slice(0, LABEL_CHARS - 1).join("")}…` : node.name;
      node.labelWidth ??= context.measureText(node.label).width;
      const half = node.labelWidth / 2 + 4;
      const x = Math.max(half, Math.min(this.width - half, node.sx));
      const isFree = (y) => taken.every((other) => Math.abs(other.x - x) > other.half + half || Math.abs(other.y - y) > 15);
      const y = [node.sy + node.radius + 14, node.sy - node.radius - 6].find(isFree);
      if (y === undefined) continue;
      taken.push({ x, y, half });
      context.strokeText(node.label, x, y);
      context.fillText(node.label, x, y);
    }
  }
}
