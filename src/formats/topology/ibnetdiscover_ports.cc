// `ibnetdiscover -p`: a line per port, with port GUIDs in place of node GUIDs.
#include "src/formats/topology/failed_command.h"
#include "src/formats/topology/formats.h"
#include "src/formats/topology/topology_dump.h"

namespace ibverify {
namespace {

bool TakePort(Scanner& scanner, PortFacts& port) {
  return TakeNodeType(scanner, port.node.type) && scanner.Decimal(port.lid) &&
         scanner.Decimal(port.number) && scanner.PrefixedHex(port.node.guid);
}

bool TakePeer(Scanner& scanner, PortFacts& port, PortFacts& peer) {
  return TakePort(scanner, peer) && scanner.Take("( '") &&
         scanner.Until("' - '", port.node.description) &&
         scanner.UntilLast("' )", peer.node.description);
}

bool Starts(std::string_view text) {
  Scanner scanner(text);
  PortFacts port;
  return TakePort(scanner, port) && TakeRate(scanner, port.rate);
}

bool IsRow(Scanner scanner) {
  NodeType type{};
  unsigned lid = 0;
  return TakeNodeType(scanner, type) && scanner.Decimal(lid);
}

void Read(LineReader& lines, Documents& documents) {
  DumpBuilder dump(lines);
  for (std::string_view line; lines.Next(line);) {
    Scanner scanner(line);
    if (!IsRow(scanner)) {
      SkipUnlessFatal(lines, line);
      continue;
    }
    lines.ContinueSection();
    PortFacts port;
    PortFacts peer;
    const bool whole = TakePort(scanner, port) && TakeRate(scanner, port.rate);
    if (whole && scanner.Take("'") && scanner.UntilLast("'", port.node.description)) {
      port.rate = {};  // A port that is down reports any rate.
      dump.AddPort(port, lines.line_number());
    } else if (whole && scanner.Take("-") && TakePeer(scanner, port, peer)) {
      dump.AddCableEnd(port, peer, lines.line_number());
    } else {
      lines.Fail("the port is cut short or damaged: expected TYPE LID PORT GUID RATE and names");
    }
  }
  documents.Add(std::move(dump).Finish(TopologyDump::Detail::kPortGuids, lines.line_number()));
}

}  // namespace

Format IbnetdiscoverPortsFormat() {
  return {.name = "ibnetdiscover -p", .starts = Starts, .read = Read};
}

}  // namespace ibverify
