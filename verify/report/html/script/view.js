// Zooming and moving the drawing. "World" coordinates are the layout's; "screen" coordinates are
// those of the SVG's view box, which equal them when nothing is zoomed.

const largestSwitch = 26;  // On the screen, however far the drawing is zoomed.
const largestHost = 9;
const mostZoom = Math.max(4, 18 / data.hostStep);
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

class View {
  // Calls `onChange()` after each move, and `onClick(position, event)` for a click without a drag.
  constructor(onChange, onClick) {
    Object.assign(this, {zoom: 1, x: 0, y: 0, onChange});
    this.listenForZoom();
    this.listenForDrag(onClick);
  }

  onScreen(point) {
    return {x: points.x[point] * this.zoom + this.x, y: points.y[point] * this.zoom + this.y};
  }

  shows(point) {
    if (!isDrawn(point)) return false;
    const {x, y} = this.onScreen(point);
    return x >= 0 && x <= data.width && y >= 0 && y <= data.height;
  }

  sizeOf(point) {
    return isSwitch(point) ? Math.min(data.switchSize * this.zoom, largestSwitch) :
                             Math.min(data.hostSize * this.zoom, largestHost);
  }

  positionOf(event) {
    return new DOMPoint(event.clientX, event.clientY)
        .matrixTransform(drawing.getScreenCTM().inverse());
  }

  // The point under a position, if any. Hosts count once they are far enough apart to aim at.
  pointAt(position) {
    const candidates = data.hostStep * this.zoom >= 3 ? allPoints.length : data.switchCount;
    let best;
    let bestGap = 6;
    for (let point = 0; point < candidates; ++point) {
      if (!isDrawn(point)) continue;
      const {x, y} = this.onScreen(point);
      const gap = Math.hypot(x - position.x, y - position.y) - this.sizeOf(point) / 2;
      if (gap < bestGap) [best, bestGap] = [point, gap];
    }
    return best;
  }

  moveTo(zoom, x, y) {
    this.zoom = zoom;
    // Some slack lets a switch at the edge come far enough in for its label.
    const slack = Math.min(1, zoom - 1) * 120;
    this.x = clamp(x, data.width * (1 - zoom) - slack, slack);
    this.y = clamp(y, data.height * (1 - zoom) - slack, slack);
    drawing.querySelector('.world').setAttribute(
        'transform', `translate(${this.x} ${this.y}) scale(${zoom})`);
    drawing.style.setProperty('--zoom', zoom);
    drawing.style.setProperty('--switch-scale', this.sizeOf(0) / data.switchSize / zoom);
    drawing.style.setProperty('--host-size', this.sizeOf(data.switchCount) / zoom);
    drawing.classList.toggle('zoomed', zoom > 1);
    this.onChange();
  }

  zoomBy(factor, {x, y} = {x: data.width / 2, y: data.height / 2}) {
    const zoom = clamp(this.zoom * factor, 1, mostZoom);
    const change = zoom / this.zoom;
    this.moveTo(zoom, x - (x - this.x) * change, y - (y - this.y) * change);
  }

  // Shows all of `shown`, no closer than is needed to read names and see hosts.
  fit(shown) {
    const drawn = shown.filter(isDrawn);
    if (drawn.length === 0) return this.moveTo(1, 0, 0);
    const span = values => {
      const [least, most] = [Math.min, Math.max].map(pick => values.reduce((a, b) => pick(a, b)));
      return {middle: (least + most) / 2, length: most - least};
    };
    const across = span(drawn.map(point => points.x[point]));
    const down = span(drawn.map(point => points.y[point]));
    const readable = Math.max(
        drawn.every(isSwitch) ? 1 : largestSwitch / data.hostGap,
        ...data.rows.map(row => Math.min(row.flatZoom, row.uprightZoom)));
    const zoom = clamp(
        Math.min(readable, 0.8 * data.width / across.length, 0.7 * data.height / down.length), 1,
        mostZoom);
    this.moveTo(zoom, data.width / 2 - across.middle * zoom, data.height / 2 - down.middle * zoom);
  }

  listenForZoom() {
    drawing.addEventListener('wheel', event => {
      if (this.zoom === 1 && event.deltaY >= 0) return;  // The page scrolls on.
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      this.zoomBy(2 ** (-pixels / 240), this.positionOf(event));
    }, {passive: false});
    drawing.addEventListener('dblclick', event => this.zoomBy(2, this.positionOf(event)));
    drawing.setAttribute('tabindex', 0);
    const move = (x, y) => () => this.moveTo(this.zoom, this.x + 80 * x, this.y + 80 * y);
    const keys = {
      '+': () => this.zoomBy(2),
      '-': () => this.zoomBy(0.5),
      ArrowLeft: move(1, 0),
      ArrowRight: move(-1, 0),
      ArrowUp: move(0, 1),
      ArrowDown: move(0, -1),
    };
    drawing.addEventListener('keydown', event => {
      if (!(event.key in keys) || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      keys[event.key]();
    });
  }

  listenForDrag(onClick) {
    let grip = null;
    let dragged = false;
    drawing.addEventListener('pointerdown', event => {
      grip = {at: this.positionOf(event), x: this.x, y: this.y};
      dragged = false;
    });
    window.addEventListener('pointermove', event => {
      if (event.buttons === 0) grip = null;
      if (grip === null) return;
      const at = this.positionOf(event);
      const [across, down] = [at.x - grip.at.x, at.y - grip.at.y];
      dragged ||= Math.hypot(across, down) > 4;
      if (dragged) this.moveTo(this.zoom, grip.x + across, grip.y + down);
    });
    drawing.addEventListener('click', event => {
      if (!dragged) onClick(this.positionOf(event), event);
      dragged = false;
    });
  }
}
