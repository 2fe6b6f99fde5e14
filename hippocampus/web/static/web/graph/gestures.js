// Mouse, touch and keyboard on the canvas. `on` has moved(), dragged(), hover(node), select(node), open(node),
// fit() and next(step).

const CLICK_SLOP = 5;
const KEY_PAN = 60;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export function listen(scene, on) {
  const { canvas } = scene;
  const pointers = new Map();
  let held = null;
  let travelled = 0;
  const under = (event) => scene.nodeAt(event.offsetX, event.offsetY, event.pointerType === "touch" ? 16 : 5);

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    travelled = pointers.size > 1 ? Infinity : 0;
    // A finger always pans: in a dense graph it would never miss a node.
    held = event.pointerType === "touch" ? null : under(event);
  });

  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), { x: event.offsetX, y: event.offsetY }];
    if (!from) return on.hover(under(event));
    const other = [...pointers.values()].find((pointer) => pointer !== from);
    pointers.set(event.pointerId, to);
    travelled += Math.hypot(to.x - from.x, to.y - from.y);
    if (travelled < CLICK_SLOP) return;
    if (other) {
      const apart = (point) => Math.hypot(point.x - other.x, point.y - other.y) || 1;
      scene.zoom(apart(to) / apart(from), other.x, other.y);
    } else if (held) {
      Object.assign(held, scene.toLayout(to.x, to.y), { held: true });
      on.dragged();
    } else {
      scene.pan(to.x - from.x, to.y - from.y);
    }
    on.moved();
  });

  canvas.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && travelled < CLICK_SLOP) on.select(under(event));
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => on.hover(null));
  canvas.addEventListener("dblclick", (event) => on.open(under(event)));

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // A pinch on a trackpad arrives as small steps with Ctrl held.
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
      scene.zoom(Math.exp(-Math.max(-250, Math.min(250, pixels)) / 500), event.offsetX, event.offsetY);
      on.moved();
    },
    { passive: false },
  );

  const keys = {
    "+": () => scene.zoom(1.3),
    "=": () => scene.zoom(1.3),
    "-": () => scene.zoom(1 / 1.3),
    0: on.fit,
    n: () => on.next(1),
    p: () => on.next(-1),
    Enter: () => on.open(scene.focus),
    Escape: () => on.select(null),
  };
  for (const [key, [x, y]] of Object.entries(ARROWS)) keys[key] = () => scene.pan(x * KEY_PAN, y * KEY_PAN);
  canvas.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
    on.moved();
  });
}
