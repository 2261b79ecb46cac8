// Names for the part of the drawing that is on the screen. They take the place of those that
// labels.cc wrote for the whole drawing. No name is ever put over another.

const labelHeight = 15;
const mostLabels = 400;
const mostCallouts = 16;
const calloutSteps = [...Array(8).keys()];
const ruler = document.createElement('canvas').getContext('2d');
ruler.font = `bold 11px ${getComputedStyle(drawing).getPropertyValue('--mono')}`;

// Keeps both ends, as that is where similar names differ.
function shortened(name) {
  const letters = [...name];
  const half = data.longestLabel / 2;
  if (letters.length <= data.longestLabel) return name;
  return letters.slice(0, half).join('') + '…' + letters.slice(1 - half).join('');
}

class Labels {
  constructor(view) {
    Object.assign(this, {view, boxes: [], named: new Set(), element: svg('g')});
  }

  // Keeps names off a switch.
  avoid(node) {
    const size = this.view.sizeOf(node);
    this.boxes.push({...this.view.onScreen(node), width: size, height: size});
  }

  // `centres(length)` lists where a name of that length may go. Gives the one taken, if any.
  add(point, cssClass, upright, centres) {
    if (this.named.has(point) || this.named.size >= mostLabels) return undefined;
    const text = shortened(pointName(point));
    const length = ruler.measureText(text).width + 2;
    const [width, height] = upright ? [labelHeight - 1, length] : [length, labelHeight];
    const isFree = ({x, y}) => x >= width / 2 && x <= data.width - width / 2 && y >= height / 2 &&
        y <= data.height - height / 2 &&
        this.boxes.every(
            box => Math.abs(box.x - x) >= (box.width + width) / 2 ||
                Math.abs(box.y - y) >= (box.height + height) / 2);
    const centre = centres(length).find(isFree);
    if (!centre) return undefined;
    this.boxes.push({...centre, width, height});
    this.named.add(point);
    const transform = `translate(${centre.x} ${centre.y})${upright ? ' rotate(-90)' : ''}`;
    this.element.append(
        svg('g', {class: cssClass, transform},
            svg('path', {d: `M${3 - length / 2} 0h${length - 6}`}), svg('text', {y: 4}, text)));
    return centre;
  }

  // A name that stands out, as near to its point as there is room, with a line to it.
  addCallout(point) {
    const at = this.view.onScreen(point);
    const clearance = this.view.sizeOf(point) / 2 + 15;
    const sides = isSwitch(point) ? [-1, 1] : [1, -1];
    const centre = this.add(point, 'name marked', false, length => calloutSteps.flatMap(step => {
      const x = clamp(at.x, length / 2, data.width - length / 2);
      return sides.map(side => ({x, y: at.y + side * (clearance + step * (labelHeight + 1))}));
    }));
    if (!centre) return;
    this.element.prepend(svg('path', {class: 'leader', d: `M${at.x} ${at.y}V${centre.y}`}));
  }

  // A switch's name, if its row has room for all of its names at this zoom.
  addInRow(node, marked) {
    const {zoom} = this.view;
    const row = data.rows[nodes.row[node]];
    const {x, y} = this.view.onScreen(node);
    const clearance = (marked ? 0.7 : 0.4) * this.view.sizeOf(node) + 4;  // Clear of a ring.
    const cssClass = marked ? 'name marked' : 'name';
    if (zoom >= row.flatZoom) {
      this.add(node, cssClass, false, () => [{x, y: y - clearance - labelHeight / 2}]);
    } else if (zoom >= row.uprightZoom) {
      const below = length => ({x, y: y + data.hostGap * zoom + 8 + length / 2});
      const above = length => ({x, y: y - clearance - length / 2});
      this.add(node, cssClass, true, length => [row.lowest ? below(length) : above(length)]);
    }
  }

  addHost(point) {
    const {x, y} = this.view.onScreen(point);
    this.add(point, 'name', true, length => [{x, y: y + 9 + length / 2}]);
  }
}

// The `chosen` points, or else the places of findings, are named even if their rows have no room.
function drawLabels(view, chosen) {
  const labels = new Labels(view);
  const shown = point => view.shows(point);
  const marked = new Set(
      chosen.length > 0 ? chosen :
                          findings.flatMap(finding => finding.ports.slice(0, 2)).map(pointOfPort));
  const switches = allPoints.slice(0, data.switchCount).filter(shown);
  for (const node of switches) labels.addInRow(node, marked.has(node));
  for (const node of switches) labels.avoid(node);
  const callouts = [...marked].filter(shown);
  if (callouts.length <= mostCallouts) callouts.forEach(point => labels.addCallout(point));
  if (data.hostStep * view.zoom >= labelHeight) {
    for (const point of allPoints.slice(data.switchCount).filter(shown)) labels.addHost(point);
  }
  return labels.element;
}
