// The graph page: loads the data, and ties the search box, legend and panel to the canvas.
import { listen } from "./gestures.js";
import { Layout } from "./layout.js";
import { Scene } from "./scene.js";

const STATUS_COLOURS = { active: "#1fa08f", pending: "#e09a1a", resolved: "#5b7fe0", superseded: "#8b9496" };
const LISTED_MATCHES = 8;

const byId = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
const addressOf = (node) => `/memories/${node.id}/`;

function build(data) {
  const nodes = new Map();
  for (const [id, name, project, status, description] of data.nodes) {
    const words = folded(`${name} ${description}`);
    nodes.set(id, { id, name, project, status, description, words, near: new Set(), x: 0, y: 0, vx: 0, vy: 0 });
  }
  const joined = (pairs) =>
    pairs.map(([a, b]) => ({ source: nodes.get(a), target: nodes.get(b) })).filter((link) => link.source && link.target);
  const links = joined(data.links);
  for (const { source, target } of links) {
    source.near.add(target);
    target.near.add(source);
  }
  const found = data.found.map((id) => nodes.get(id)).filter(Boolean);
  return { nodes: [...nodes.values()], links, suggested: joined(data.suggested), found };
}

function listNeighbours(centre, nodes, links) {
  const ends = (from, to) => links.filter((link) => link[from] === centre).map((link) => link[to]);
  const groups = {
    "Links to": ends("source", "target"),
    "Linked from": ends("target", "source"),
    "Two links away": nodes.filter((node) => node !== centre && !centre.near.has(node)),
  };
  for (const [textContent, members] of Object.entries(groups).filter(([, members]) => members.length)) {
    const list = element("ul", { className: "list" });
    for (const node of members.toSorted((a, b) => a.name.localeCompare(b.name))) {
      const name = node.project === centre.project ? node.name : `${node.project}/${node.name}`;
      list.appendChild(element("li", { dir: "auto" })).append(
        element("a", { href: addressOf(node), textContent: name }),
        node.status === "active" ? "" : element("span", { className: "badge", textContent: node.status }),
        element("div", { className: "muted small", textContent: node.description }),
      );
    }
    byId("neighbours").append(element("h3", { className: "eyebrow", textContent }), list);
  }
  if (nodes.length === 1) byId("neighbours").append(element("p", { className: "muted", textContent: "It has no links." }));
}

class GraphPage {
  matches = null;
  selected = null;
  hovered = null;
  // Until the reader takes over, the view keeps the whole graph in sight as it settles.
  following = true;
  frame = 0;

  constructor({ nodes, links, suggested, found }, isAround) {
    const canvas = byId("graph").querySelector("canvas");
    this.nodes = nodes;
    this.layout = new Layout(nodes, links, Math.max(0.5, Math.min(canvas.clientWidth / canvas.clientHeight, 1.6)));
    this.scene = new Scene(canvas, nodes, links, suggested);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) while (this.layout.moving) this.layout.step();
    this.colour();
    // In a neighbourhood every memory matters, so none fades.
    this.centre = isAround ? found[0] : null;
    this.scene.namesAll = isAround;
    if (this.centre) listNeighbours(this.centre, nodes, links);
    this.showMatches(found.length && !isAround ? found : null);
    this.wire(canvas);
  }

  wire(canvas) {
    const moved = () => {
      this.following = false;
      this.redraw();
    };
    listen(this.scene, {
      moved,
      dragged: () => this.layout.stir(),
      fit: () => this.scene.fit(),
      select: (node) => this.select(node),
      open: (node) => node && location.assign(addressOf(node)),
      next: (step) => {
        const order = (this.matches ?? this.scene.byImportance).filter((node) => !node.hidden);
        if (order.length) this.goTo(order.at((Math.max(order.indexOf(this.selected), -step) + step) % order.length));
      },
      hover: (node) => {
        if (node === this.hovered) return;
        this.hovered = node;
        canvas.classList.toggle("on-node", Boolean(node));
        this.relight();
      },
    });
    byId("zoom").addEventListener("click", ({ target }) => {
      const factor = Number(target.dataset.zoom);
      factor ? this.scene.zoom(factor) : this.scene.fit();
      moved();
    });
    byId("colour").addEventListener("change", () => this.colour());
    const box = byId("graph-tools").q;
    box.addEventListener("input", () => this.find(box.value));
    box.addEventListener("focus", () => this.showMatches(this.matches));
    box.addEventListener("keydown", (event) => event.key === "ArrowDown" && byId("matches").querySelector("button")?.focus());
    const measure = () => {
      this.scene.measure();
      this.redraw();
    };
    new ResizeObserver(measure).observe(canvas);
    new MutationObserver(measure).observe(document.documentElement, { attributeFilter: ["data-theme"] });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", measure);
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (this.layout.moving) {
        this.layout.step();
        this.redraw();
      }
      if (this.following) this.scene.fit();
      this.scene.draw();
      byId("graph").ariaBusy = this.layout.moving;
    });
  }

  colour() {
    const by = byId("colour").value;
    const groups = [...Map.groupBy(this.nodes, (node) => node[by])].sort((a, b) => b[1].length - a[1].length);
    const buttons = groups.map(([name, members], at) => {
      // Golden-angle hues nearly repeat after eight, so each next eight differ in lightness.
      const colour = by === "status" ? STATUS_COLOURS[name] : `oklch(${[0.67, 0.53, 0.78][(at >> 3) % 3]} 0.14 ${180 + at * 137.5})`;
      for (const node of members) Object.assign(node, { colour, hidden: false });
      const button = element("button", { className: "small", textContent: name, ariaPressed: true });
      button.append(element("span", { className: "muted", textContent: members.length }));
      button.style.setProperty("--swatch", colour);
      button.addEventListener("click", () => {
        button.ariaPressed = members[0].hidden;
        for (const node of members) node.hidden = !node.hidden;
        this.redraw();
      });
      return button;
    });
    byId("legend").replaceChildren(...buttons);
    this.redraw();
  }

  find(text) {
    const words = folded(text).split(/\s+/).filter(Boolean);
    this.select(null);
    this.showMatches(words.length ? this.nodes.filter((node) => words.every((word) => node.words.includes(word))) : null);
  }

  showMatches(matches) {
    this.matches = matches;
    const tools = byId("graph-tools");
    const buttons = (matches ?? []).slice(0, LISTED_MATCHES).map((node) => {
      return element("button", { className: "small", textContent: node.name, onclick: () => this.goTo(node) });
    });
    if (tools.q.value !== tools.q.defaultValue) {
      const textContent = "Search all text ↵";
      buttons.push(element("button", { className: "small quiet", textContent, onclick: () => tools.requestSubmit() }));
    }
    byId("matches").replaceChildren(...buttons.map((button) => element("li").appendChild(button).parentElement));
    byId("matches").hidden = !matches || !tools.q.value;
    this.relight();
  }

  goTo(node) {
    this.following = false;
    this.scene.view = { x: node.x, y: node.y, scale: Math.max(this.scene.view.scale, 1.6) };
    byId("matches").hidden = true;
    this.scene.canvas.focus();
    this.select(node);
  }

  select(node) {
    this.selected = node;
    const panel = byId("selected");
    panel.hidden = !node;
    if (node) {
      const facts = [node.project, node.status, counted(node.near.size, "link", "links")];
      panel.querySelector("h2").textContent = node.name;
      panel.querySelector("p").textContent = node.description;
      panel.querySelector(".meta").replaceChildren(...facts.map((textContent) => element("li", { textContent })));
      panel.querySelector("[data-open]").href = addressOf(node);
      panel.querySelector("[data-around]").href = `?around=${node.id}`;
    }
    this.relight();
  }

  relight() {
    const focus = this.hovered ?? this.selected;
    this.scene.focus = focus ?? this.centre;
    // Hovering only names a node: fading the rest at each pass of the mouse would flicker.
    const lit = this.selected ? [this.selected, ...this.selected.near] : this.matches;
    this.scene.lit = lit && new Set([...lit, focus]);
    this.redraw();
  }
}

function summary(data) {
  const parts = [counted(data.nodes.length, "memory", "memories"), counted(data.links.length, "link", "links")];
  if (byId("graph-tools").suggested.checked) parts.push(`${data.suggested.length} suggested`);
  return `${parts.join(", ")}.${data.complete ? "" : " There are more: search, or pick a project."}`;
}

byId("graph-tools").addEventListener("change", ({ target }) => {
  if (target.name && target.name !== "q") target.form.requestSubmit();
});

const data = await fetch(byId("graph").dataset.url)
  .then((reply) => reply.json())
  .catch(() => null);
if (data) {
  byId("summary").textContent = summary(data);
  byId("nothing").hidden = data.nodes.length > 0;
  new GraphPage(build(data), Boolean(byId("neighbours")));
} else {
  byId("summary").textContent = "The graph could not be loaded. Reload the page.";
}
