// The fabric as fabric_data.cc wrote it. Nodes and ports are numbered as in Topology. A "point" is
// what has a LID and a place in the drawing: a switch, or a cabled port of an adapter. The first
// points are the switches, so a switch has one number as a node and as a point.

const data = JSON.parse(document.getElementById('fabric-data').textContent);
const {nodes, ports, points} = data;
const findings = data.findings.map(
    ([result, ports, text, route]) => ({...data.results[result], ports, text, route}));
const allPoints = [...points.port.keys()];

const nodeOfPort = new Uint32Array(ports.peer.length);
nodes.name.forEach((_, node) => {
  nodeOfPort.fill(node, nodes.firstPort[node], nodes.firstPort[node + 1]);
});
const pointByPort = new Map(points.port.map((port, point) => [port, point]));

const findingsByNode = new Map();
findings.forEach((finding, index) => {
  for (const node of new Set(finding.ports.map(port => nodeOfPort[port]))) {
    if (!findingsByNode.has(node)) findingsByNode.set(node, []);
    findingsByNode.get(node).push(index);
  }
});

const isSwitch = nodeOrPoint => nodeOrPoint < data.switchCount;
const nodeOfPoint = point => nodeOfPort[points.port[point]];
const portNumber = port => port - nodes.firstPort[nodeOfPort[port]];
const guidOf = point => points.guid[point] || nodes.guid[nodeOfPoint(point)];
const isDrawn = point => point !== undefined && points.x[point] !== null;
const findingsAt = node => findingsByNode.get(node) ?? [];
// Undefined for an adapter's port without a cable.
const pointOfPort = port => isSwitch(nodeOfPort[port]) ? nodeOfPort[port] : pointByPort.get(port);

// From port 1.
function portsOf(node) {
  const first = nodes.firstPort[node] + 1;
  return Array.from({length: nodes.firstPort[node + 1] - first}, (_, i) => first + i);
}

function cabledPortsOf(node) {
  return portsOf(node).filter(port => ports.peer[port] >= 0);
}

// "7", or "7 (1/4/1)" with a cage label.
function portText(port) {
  const label = data.texts[ports.label[port]];
  return label ? `${portNumber(port)} (${label})` : `${portNumber(port)}`;
}

function portName(port) {
  const name = nodes.name[nodeOfPort[port]];
  return portNumber(port) === 0 ? name : `${name} port ${portText(port)}`;
}

// An adapter's port is named only if the adapter has several cables.
function pointName(point) {
  const node = nodeOfPoint(point);
  const alone = isSwitch(node) || cabledPortsOf(node).length === 1;
  return alone ? nodes.name[node] : portName(points.port[point]);
}

// The routes that leave by a port, where its cable joins two switches and tables were given.
function routesBy(port) {
  const joinsSwitches = ports.peer[port] >= 0 && isSwitch(nodeOfPort[ports.peer[port]]);
  return joinsSwitches ? ports.routes[port] : undefined;
}

// The style sheet's class for a link with that many routes.
function heatClass(routes) {
  return 'heat' + data.heatLimits.filter(limit => routes > limit).length;
}
