// opensm-subnet.lst and ibdiagnet's .lst: a line per cable end, all numbers in hex.
#include "src/formats/topology/formats.h"
#include "src/formats/topology/topology_dump.h"

namespace ibverify {
namespace {

bool TakeOpening(Scanner& scanner, NodeType& type) {
  return scanner.Take("{") && TakeNodeType(scanner, type) && scanner.Maybe("-SM") &&
         scanner.Take("Ports:");
}

bool TakeEnd(Scanner& scanner, PortFacts& end) {
  return TakeOpening(scanner, end.node.type) && scanner.Hex(end.node.port_count) &&
         scanner.Take("SystemGUID:") && scanner.SkipPast(":") && scanner.Hex(end.node.guid) &&
         scanner.Take("PortGUID:") && scanner.Hex(end.guid) && scanner.SkipPast("{") &&
         scanner.Until("} LID:", end.node.description) && scanner.Hex(end.lid) &&
         scanner.Take("PN:") && scanner.Hex(end.number) && scanner.Take("}");
}

bool TakeState(Scanner& scanner, PortState& state) {
  state = scanner.Take("ACT")   ? PortState::kActive
          : scanner.Take("ARM") ? PortState::kArmed
          : scanner.Take("INI") ? PortState::kInit
          : scanner.Take("DWN") ? PortState::kDown
                                : PortState::kUnknown;
  return state != PortState::kUnknown;
}

bool TakeLink(Scanner& scanner, PortFacts& end) {
  if (!scanner.Take("PHY=") || !TakeLanes(scanner, end.rate) || !scanner.Take("LOG=") ||
      !TakeState(scanner, end.state)) {
    return false;
  }
  if (!scanner.Take("SPD=")) return scanner.AtEnd();  // Old files have none.
  unsigned gbps = 0;
  std::string_view name;
  if (scanner.Decimal(gbps)) {
    end.rate.speed = SpeedOfLane(gbps);
    scanner.Maybe(".5");
  } else if (scanner.Word(name)) {
    end.rate.speed = SpeedNamed(name);
  }
  return scanner.AtEnd();
}

bool Starts(std::string_view text) {
  Scanner scanner(text);
  NodeType type{};
  return TakeOpening(scanner, type);
}

void Read(LineReader& lines, Documents& documents) {
  DumpBuilder dump(lines);
  for (std::string_view line; lines.Next(line);) {
    if (!line.starts_with('{')) {
      lines.Skip();
      continue;
    }
    lines.ContinueSection();
    Scanner scanner(line);
    PortFacts port;
    PortFacts peer;
    if (!TakeEnd(scanner, port) || !TakeEnd(scanner, peer) || !TakeLink(scanner, port)) {
      lines.Fail("the link is cut short or damaged: expected { END } { END } PHY=... LOG=...");
    }
    dump.AddCableEnd(port, peer, lines.line_number());
  }
  documents.Add(std::move(dump).Finish(TopologyDump::Detail::kFull, lines.line_number()));
}

}  // namespace

Format SubnetLstFormat() {
  return {.name = "subnet.lst",
          .starts = Starts,
          .read = Read,
          .file_names = {"*subnet.lst", "ibdiagnet*.lst"},
          .bulky = true};
}

}  // namespace ibverify
