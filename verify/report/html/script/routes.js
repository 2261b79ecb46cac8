// The forwarding tables, which are unpacked a block at a time as they are needed.

const unpackedBlocks = new Map();
// Tables that are too large for the page have a column only for each of these LIDs.
const onlyLids = data.tables?.onlyLids;
const hasWholeTables = data.tables !== null && !onlyLids;
const hasRoutesTo = lid => hasWholeTables || onlyLids?.includes(lid);

async function unpack(base64) {
  const packed = new Response(Uint8Array.from(atob(base64), letter => letter.charCodeAt(0)));
  const stream = packed.body.pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// A switch's static port for each LID.
async function tableOf(node) {
  const {blocks, rowsPerBlock, rowLength} = data.tables;
  const block = Math.floor(node / rowsPerBlock);
  if (!unpackedBlocks.has(block)) unpackedBlocks.set(block, unpack(blocks[block]));
  const start = node % rowsPerBlock * rowLength;
  return (await unpackedBlocks.get(block)).subarray(start, start + rowLength);
}

function lidsOf(point) {
  const first = points.lid[point];
  return first === 0 ? [] : Array.from({length: 1 << points.lmc[point]}, (_, i) => first + i);
}

// By port number, the destinations {point, lid} that a switch sends out of that port.
async function destinationsByPort(node) {
  const table = await tableOf(node);
  const destinations = [];
  for (const point of allPoints) {
    for (const lid of lidsOf(point)) (destinations[table[lid]] ??= []).push({point, lid});
  }
  return destinations;
}

// Follows the static ports. Gives the ports that the packet leaves by, and why it does not arrive.
async function followRoute(from, lid) {
  const exits = [];
  const visited = new Set();
  const stop = fault => ({exits, fault});
  for (let point = from; !lidsOf(point).includes(lid);) {
    const name = pointName(point);
    let exit = points.port[point];
    if (isSwitch(point)) {
      if (visited.has(point)) return stop(`The packet comes back to ${name}: it loops.`);
      visited.add(point);
      const number = (await tableOf(point))[onlyLids?.indexOf(lid) ?? lid] ?? data.tables.noRoute;
      if (number === data.tables.noRoute) return stop(`${name} has no entry for LID ${lid}.`);
      exit += number;
      if (exit >= nodes.firstPort[point + 1] || ports.peer[exit] < 0) {
        return stop(`${name} sends LID ${lid} to port ${number}, which has no cable.`);
      }
    } else if (exits.length > 0) {
      return stop(`The packet reaches ${name}, which does not have LID ${lid}.`);
    }
    if (ports.inactive.includes(exit)) return stop(`The link at ${portName(exit)} is not Active.`);
    exits.push(exit);
    point = pointOfPort(ports.peer[exit]);
  }
  return stop(null);
}
