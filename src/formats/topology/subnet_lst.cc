// opensm-subnet.lst has a line for each end of a cable, and ibdiagnet's .lst one for each cable.
// All numbers are in hex.
#include <algorithm>
#include <optional>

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

bool TakeLink(Scanner& scanner, PortFacts& end) {
  if (!scanner.Take("PHY=") || !TakeLanes(scanner, end.rate) || !scanner.Take("LOG=") ||
      !TakeShortState(scanner, end.state)) {
    return false;
  }
  if (!scanner.Take("SPD=")) return scanner.AtEnd();  // Old files have none.
  TakeLaneSpeed(scanner, end.rate);
  return scanner.AtEnd();
}

bool Starts(std::string_view text) {
  Scanner scanner(text);
  NodeType type{};
  return TakeOpening(scanner, type);
}

// OpenSM writes the first vendor of a line with six digits, and ibdiagnet with eight.
bool MayBeIbdiagnets(Scanner scanner) {
  std::string_view vendor;
  return scanner.SkipPast("VenID:") && scanner.Word(vendor) && vendor.size() == 8;
}

bool ListsNoCableTwice(const Topology& topology) {
  return std::ranges::count(topology.defects(), CablingDefect::Kind::kOneSided,
                            &CablingDefect::kind) == topology.cable_count();
}

// A file of OpenSM's that is cut short may also list no cable twice, so that alone proves nothing.
void Read(LineReader& lines, Documents& documents, bool is_ibdiagnets) {
  DumpBuilder ends(lines);
  std::optional<DumpBuilder> cables;
  bool first = true;
  for (std::string_view line; lines.Next(line);) {
    if (!line.starts_with('{')) {
      lines.Skip();
      continue;
    }
    lines.ContinueSection();
    Scanner scanner(line);
    if (first && (is_ibdiagnets || MayBeIbdiagnets(scanner))) cables.emplace(lines);
    first = false;
    PortFacts port;
    PortFacts peer;
    if (!TakeEnd(scanner, port) || !TakeEnd(scanner, peer) || !TakeLink(scanner, port)) {
      lines.Fail("the link is cut short or damaged: expected { END } { END } PHY=... LOG=...");
    }
    if (!is_ibdiagnets) ends.AddCableEnd(port, peer, lines.line_number());
    if (cables) cables->AddCable(port, peer, lines.line_number());
  }
  const auto finish = [&](DumpBuilder& builder) {
    return std::move(builder).Finish(TopologyDump::Detail::kFull, lines.line_number());
  };
  TopologyDump dump = finish(is_ibdiagnets && cables ? *cables : ends);
  if (!is_ibdiagnets && cables && ListsNoCableTwice(dump.topology)) dump = finish(*cables);
  documents.Add(std::move(dump));
}

}  // namespace

Format SubnetLstFormat() {
  return {.name = "subnet.lst",
          .starts = Starts,
          .read = [](LineReader& lines,
                     Documents& found) { Read(lines, found, /*is_ibdiagnets=*/false); },
          .file_names = {"*subnet.lst", "ibdiagnet*.lst"},
          .bulky = true};
}

Format IbdiagnetLstFormat() {
  Format format = SubnetLstFormat();
  format.read = [](LineReader& lines, Documents& found) {
    Read(lines, found, /*is_ibdiagnets=*/true);
  };
  return format;
}

}  // namespace ibverify
