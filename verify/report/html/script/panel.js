// What is shown under the drawing about a switch, a host or a finding. `explorer` is the Explorer
// that the links in it act on.

const mostRows = 300;

// The first `mostRows` of `items` as elements, and a line that counts the rest.
function capped(items, toElement, tag = 'div') {
  const more = items.length - mostRows;
  const rest = more > 0 ? html(tag, {class: 'dim'}, `and ${grouped(more)} more`) : null;
  return [...items.slice(0, mostRows).map(toElement), rest];
}

function portLink(explorer, port, text = portName(port)) {
  const point = pointOfPort(port);
  return point === undefined ? text : linkButton(text, () => explorer.showPoint(point));
}

function findingText(finding) {
  return finding.text || 'This page has no room for the text of this finding. --json lists it.';
}

function findingList(explorer, indices) {
  if (indices.length === 0) return html('p', {class: 'dim'}, 'No finding names it.');
  return html('div', {class: 'faults'}, capped(indices, index => {
                const finding = findings[index];
                return html(
                    'div', {}, badge(finding.status), html('span', {class: 'id'}, finding.id),
                    linkButton(findingText(finding), () => explorer.showFinding(index)));
              }));
}

function routesCell(port) {
  const routes = routesBy(port);
  if (routes === undefined) return html('td');
  return html('td', {}, html('span', {class: `key ${heatClass(routes)}`}, grouped(routes)));
}

// Fills a cell, once the switch's table is unpacked, with the LIDs that leave by `port`.
async function fillDestinations(explorer, cell, port, tables) {
  const node = nodeOfPort[port];
  if (!tables.has(node)) tables.set(node, destinationsByPort(node));
  const destinations = (await tables.get(node))[portNumber(port)] ?? [];
  if (destinations.length === 0) return;
  const link = ({point, lid}) => html(
      'div', {}, linkButton(`${pointName(point)} (${lid})`, () => explorer.showRoute(node, lid)));
  const list = html('details', {}, html('summary', {}, count(destinations.length, 'LID')));
  list.addEventListener('toggle', () => fill(list, {}, capped(destinations, link)), {once: true});
  cell.append(list);
}

// `firstCell(port)` names each port.
function portTable(explorer, shown, firstCell) {
  const onSwitch = port => isSwitch(nodeOfPort[port]);
  const withRoutes = shown.some(port => routesBy(port) !== undefined);
  const withTables = hasWholeTables && shown.some(onSwitch);
  const tables = new Map();
  const row = port => {
    const peer = ports.peer[port];
    const destinations = withTables ? html('td') : null;
    if (withTables && onSwitch(port)) fillDestinations(explorer, destinations, port, tables);
    const faults = [port, peer]
                       .filter(end => end >= 0)
                       .flatMap(
                           end => findingsAt(nodeOfPort[end])
                                      .filter(index => findings[index].ports.includes(end)));
    const ids = new Map(faults.reverse().map(index => [findings[index].id, index]));
    const faultLink = ([id, index]) => html(
        'div', {class: findings[index].status}, linkButton(id, () => explorer.showFinding(index)));
    const noCable = portNumber(port) === 0 ? 'the switch itself' : 'no cable';
    return html(
        'tr', {}, html('td', {}, firstCell(port)),
        html('td', {}, peer < 0 ? html('span', {class: 'dim'}, noCable) : portLink(explorer, peer)),
        html('td', {}, data.texts[ports.link[port]]), withRoutes ? routesCell(port) : null,
        destinations, html('td', {}, [...ids].map(faultLink)));
  };
  const headings = [
    'Port', 'Cabled to', 'Link', withRoutes && 'Routes out', withTables && 'Forwards', 'Findings'
  ];
  return html(
      'div', {class: 'scroll'},
      html(
          'table', {class: 'ports'},
          html('tr', {}, headings.filter(Boolean).map(text => html('th', {}, text))),
          capped(shown, row, 'caption')));
}

function tablesNote() {
  return data.tablesNote ? html('p', {class: 'dim'}, data.tablesNote) : null;
}

function pointPanel(explorer, point) {
  const node = nodeOfPoint(point);
  const lid = points.lid[point];
  const facts = [
    whereIs(point), `GUID 0x${guidOf(point)}`, lid === 0 ? 'no LID' : `LID ${lid}`,
    points.lmc[point] > 0 && `LMC ${points.lmc[point]}`, nodes.description[node]
  ];
  const routeTo = to => explorer.showRoute(point, points.lid[to]);
  return [
    html(
        'div', {class: 'heading'}, html('h3', {}, pointName(point)),
        hasWholeTables ? searchBox('Show the route from here to…', routeTo) : null),
    html('p', {class: 'dim'}, facts.filter(Boolean).join(' · ')),
    findingList(explorer, findingsAt(node)), portTable(explorer, portsOf(node), portText),
    isSwitch(point) ? tablesNote() : null
  ];
}

function findingPanel(explorer, index) {
  const finding = findings[index];
  const showRoute = () => explorer.showRoute(...finding.route);
  return [
    html(
        'div', {class: 'heading'}, badge(finding.status), html('h3', {class: 'id'}, finding.id),
        finding.route && hasRoutesTo(finding.route[1]) ? linkButton('Show its route', showRoute) :
                                                         null,
        html('a', {href: `#${finding.anchor}`}, 'All findings of this requirement')),
    html('p', {}, findingText(finding)),
    portTable(explorer, finding.ports, port => portLink(explorer, port))
  ];
}

function routePanel(explorer, from, lid, {exits, fault}) {
  const to = allPoints.find(point => lidsOf(point).includes(lid));
  if (lid === 0) return [html('p', {}, 'That port has no LID, so no route leads to it.')];
  const target = to === undefined ? `LID ${lid}` : `${pointName(to)} (LID ${lid})`;
  return [
    html(
        'div', {class: 'heading'}, fault && badge('fail'),
        html('h3', {}, `Route from ${pointName(from)} to ${target}`)),
    html('p', {}, fault ?? `It arrives over ${count(exits.length, 'cable')}.`),
    portTable(explorer, exits, port => portLink(explorer, port)), tablesNote()
  ];
}
