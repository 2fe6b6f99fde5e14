// A force layout. Repulsion reaches only the neighbouring cells of a grid, so a step costs time in
// proportion to the nodes. Each project has a home of its own, which does the long-range work.

const REACH = 64;
const LINK_LENGTH = 34;
const ROOM = 17; // A project of n memories gets a circle of radius ROOM * sqrt(n).
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const COOLING = 0.975;
const COLD = 0.02;

function placeHomes(groups, aspect) {
  const homes = [];
  for (const members of groups) {
    const radius = ROOM * Math.sqrt(members.length) + 22;
    // Outwards along a spiral, stretched like the canvas, to the first spot that is free.
    for (let turn = 0; ; turn++) {
      const [angle, distance] = [turn * GOLDEN_ANGLE, 14 * Math.sqrt(turn)];
      const home = { x: aspect * distance * Math.cos(angle), y: distance * Math.sin(angle), radius };
      if (homes.every((other) => Math.hypot(other.x - home.x, other.y - home.y) > other.radius + radius)) {
        homes.push(home);
        break;
      }
    }
  }
  return homes;
}

// Depth first along links, so that linked memories start side by side.
function linkedOrder(members) {
  const order = new Set();
  for (const start of members.toSorted((a, b) => b.near.size - a.near.size)) {
    for (const stack = [start]; stack.length; ) {
      const node = stack.pop();
      if (order.has(node)) continue;
      order.add(node);
      stack.push(...[...node.near].filter((other) => other.project === node.project));
    }
  }
  return [...order];
}

export class Layout {
  heat = 1;

  constructor(nodes, links, aspect) {
    Object.assign(this, { nodes, links });
    const groups = [...Map.groupBy(nodes, (node) => node.project).values()].sort((a, b) => b.length - a.length);
    placeHomes(groups, aspect).forEach((home, at) => {
      linkedOrder(groups[at]).forEach((node, place) => {
        // On this spiral, neighbours in the order are neighbours on the screen.
        const [angle, distance] = [2 * Math.sqrt(Math.PI * place), ROOM * Math.sqrt(place)];
        node.home = home;
        node.x = home.x + distance * Math.cos(angle);
        node.y = home.y + distance * Math.sin(angle);
      });
    });
  }

  get moving() {
    return this.heat > COLD;
  }

  stir() {
    this.heat = Math.max(this.heat, 0.2);
  }

  step() {
    this.repel();
    this.attract();
    for (const node of this.nodes) {
      const [dx, dy] = [node.home.x - node.x, node.home.y - node.y];
      const pull = (0.012 + (Math.hypot(dx, dy) > node.home.radius ? 0.03 : 0)) * this.heat * (60 / (node.home.radius + 20));
      node.vx = (node.vx + dx * pull) * 0.6;
      node.vy = (node.vy + dy * pull) * 0.6;
      if (node.held) continue;
      node.x += Math.max(-20, Math.min(20, node.vx));
      node.y += Math.max(-20, Math.min(20, node.vy));
    }
    this.heat *= COOLING;
  }

  repel() {
    const cells = new Map();
    for (const node of this.nodes) {
      const key = Math.floor(node.x / REACH) * 4096 + Math.floor(node.y / REACH);
      cells.get(key)?.push(node) ?? cells.set(key, [node]);
    }
    const strength = 70 * this.heat;
    for (const [key, cell] of cells) {
      // Half of the neighbours, since each pair pushes both ways.
      for (const offset of [0, 1, 4095, 4096, 4097]) {
        const others = cells.get(key + offset);
        if (!others) continue;
        for (let i = 0; i < cell.length; i++) {
          const a = cell[i];
          for (let j = offset ? 0 : i + 1; j < others.length; j++) {
            const b = others[j];
            const dx = a.x - b.x || 0.1;
            const dy = a.y - b.y;
            const square = dx * dx + dy * dy;
            if (square > REACH * REACH) continue;
            const push = strength * (1 / (square + 20) - 1 / (REACH * REACH + 20));
            a.vx += dx * push;
            a.vy += dy * push;
            b.vx -= dx * push;
            b.vy -= dy * push;
          }
        }
      }
    }
  }

  attract() {
    for (const { source, target } of this.links) {
      const [dx, dy] = [target.x - source.x, target.y - source.y];
      const length = Math.hypot(dx, dy) || 1;
      // A link between projects only leans on its ends, or it would drag the projects into one heap.
      const stretch = source.home === target.home ? 0.25 * (length - LINK_LENGTH) : 0.6;
      const pull = (this.heat * stretch) / length;
      source.vx += (dx * pull) / source.near.size;
      source.vy += (dy * pull) / source.near.size;
      target.vx -= (dx * pull) / target.near.size;
      target.vy -= (dy * pull) / target.near.size;
    }
  }
}
