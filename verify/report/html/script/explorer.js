// Joins the search field, the drawing and the panel.

const mostRings = 600;

class Explorer {
  constructor() {
    this.figure = drawing.closest('figure');
    this.overlay = drawing.appendChild(svg('g', {class: 'overlay'}));
    this.panel = this.figure.appendChild(html('div', {class: 'panel', 'aria-live': 'polite'}));
    this.view = new View(() => this.draw(), (at, event) => this.onClick(at, event));
    this.figure.classList.add('live');
    this.addTools();
    this.addTooltip();
    this.linkFindings();
    this.select({});
  }

  // `chosen` are the points to ring and name, and `cables` the ports whose cables to draw.
  select({chosen = [], cables = [], style = '', content = []}) {
    this.selection = {chosen: [...new Set(chosen)].filter(isDrawn), cables, style};
    this.panel.replaceChildren();
    fill(this.panel, {}, content);
    this.draw();
  }

  // The same, and brings it into view.
  reveal(selection) {
    this.select(selection);
    this.view.fit(this.selection.chosen);
    this.figure.scrollIntoView({block: 'start'});
  }

  pointSelection(point) {
    const own = points.port[point];
    return {
      chosen: isSwitch(point) ? [point] : [point, pointOfPort(ports.peer[own])],
      cables: isSwitch(point) ? cabledPortsOf(point) : [own],
      content: pointPanel(this, point),
    };
  }

  showPoint(point) {
    this.reveal(this.pointSelection(point));
  }

  showFinding(index) {
    const {ports: places, status} = findings[index];
    const cables = places.filter(port => ports.peer[port] >= 0);
    const chosen = [...places, ...cables.map(port => ports.peer[port])].map(pointOfPort);
    this.reveal({chosen, cables, style: `strong ${status}`, content: findingPanel(this, index)});
  }

  async showRoute(from, lid) {
    const route = await followRoute(from, lid);
    this.reveal({
      chosen: [from, ...route.exits.map(port => pointOfPort(ports.peer[port]))],
      cables: route.exits,
      style: route.fault ? 'strong fail' : 'strong',
      content: routePanel(this, from, lid, route),
    });
  }

  onClick(position, event) {
    const point = this.view.pointAt(position);
    const mark = event.target.closest('[data-finding]');
    if (point !== undefined) return this.select(this.pointSelection(point));
    if (mark) return this.showFinding(Number(mark.dataset.finding));
    this.select({});
  }

  cable(port) {
    const ends = [port, ports.peer[port]].map(pointOfPort);
    if (!ends.every(isDrawn)) return null;
    const [from, to] = ends.map(point => this.view.onScreen(point));
    if (from.x === to.x && from.y === to.y) return null;
    // Within one row it arcs, as in drawing.cc, so as to clear the switches between.
    const rise = from.y === to.y && data.tree ?
        Math.min(80 * this.view.zoom, 20 * this.view.zoom + Math.abs(from.x - to.x) / 4) :
        0;
    const bend = `${(from.x + to.x) / 2} ${(from.y + to.y) / 2 - rise}`;
    const routes = routesBy(port);
    const heat =
        routes === undefined ? '' : heatClass(Math.max(routes, routesBy(ports.peer[port])));
    return svg('path', {class: heat, d: `M${from.x} ${from.y}Q${bend} ${to.x} ${to.y}`});
  }

  ring(point) {
    const {x, y} = this.view.onScreen(point);
    return svg('circle', {cx: x, cy: y, r: 0.7 * this.view.sizeOf(point) + 4});
  }

  draw() {
    const {chosen, cables, style} = this.selection;
    const untouched = this.view.zoom === 1 && chosen.length === 0;
    drawing.classList.toggle('focused', chosen.length > 0);
    drawing.querySelector('.names').style.display = untouched ? '' : 'none';
    if (untouched) return this.overlay.replaceChildren();
    const rings = chosen.filter(point => this.view.shows(point)).slice(0, mostRings);
    this.overlay.replaceChildren(
        svg('g', {class: `chosen ${style}`}, cables.map(port => this.cable(port)),
            rings.map(point => this.ring(point))),
        drawLabels(this.view, chosen));
  }

  addTools() {
    const showMatches = chosen => {
      this.select({chosen});
      this.view.moveTo(1, 0, 0);
    };
    const box = searchBox(
        'Find a switch or host by name, GUID or LID', point => this.showPoint(point), showMatches);
    const input = box.querySelector('input');
    const reset = () => {
      input.value = '';
      showMatches([]);
    };
    const button = (text, title, onclick) =>
        html('button', {type: 'button', title, 'aria-label': title, onclick}, text);
    const tools = this.figure.querySelector('.tools');
    tools.prepend(box);
    tools.append(
        button('+', 'Zoom in', () => this.view.zoomBy(2)),
        button('−', 'Zoom out', () => this.view.zoomBy(0.5)),
        button('Reset', 'Show the whole fabric', reset));
    this.figure.querySelector('.hint').textContent =
        'Click a switch for its ports. Scroll to zoom, and drag to move.';
    document.addEventListener('keydown', event => {
      if (event.key === 'Escape') reset();
      if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      input.focus();
    });
  }

  addTooltip() {
    const tooltip = this.figure.appendChild(html('div', {class: 'tooltip id'}));
    drawing.addEventListener('pointermove', event => {
      const point = this.view.pointAt(this.view.positionOf(event));
      tooltip.textContent = point === undefined ? '' : pointName(point);
      tooltip.style.translate = `${event.clientX + 12}px ${event.clientY + 16}px`;
      drawing.classList.toggle('pointing', point !== undefined);
    });
    drawing.addEventListener('pointerleave', () => tooltip.replaceChildren());
  }

  linkFindings() {
    for (const item of document.querySelectorAll('li[data-finding]')) {
      item.classList.add('placed');
      item.firstChild.after(' ', html('button', {type: 'button', class: 'link'}, 'Show'));
      item.addEventListener('click', () => {
        // Text that is being selected to copy must stay where it is.
        const selection = getSelection();
        if (!selection.isCollapsed && item.contains(selection.anchorNode)) return;
        this.showFinding(Number(item.dataset.finding));
      });
    }
  }
}

new Explorer();
