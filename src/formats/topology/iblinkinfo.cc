// iblinkinfo, in blocks or (-l) with a whole line per port:
//
//   Switch: 0x0002c90000200000 leaf:
//      2   14[  ] ==( 4X  10.0 Gbps Active/  LinkUp)==>   10    2[  ] "spine" ( )
//
// Blocks name a peer only by LID, port and description, and lines give no node's type.
#include <absl/container/flat_hash_map.h>

#include <deque>
#include <tuple>

#include "src/fabric/input_error.h"
#include "src/formats/topology/failed_command.h"
#include "src/formats/topology/formats.h"
#include "src/formats/topology/topology_dump.h"

namespace ibverify {
namespace {

struct End {
  Guid guid{};
  Lid lid = kNoLid;
  PortNum number = 0;
  std::string description;
  std::string label;

  auto Identity() const { return std::tuple(lid, number, std::string_view(description)); }
};

struct Row {
  End port;
  End peer;  // Port number 0 when there is none.
  std::optional<NodeType> type;
  LinkRate rate;
  RateSet supported;
  PortState state = PortState::kUnknown;
  uint64_t line = 0;
};

// Recent versions print a label in place of the number: an adapter's, or 1/CAGE/PORT on a
// Quantum-2.
bool NumberOfLabel(std::string_view label, PortNum& number) {
  if (AdapterPortOfLabel(label, number)) return true;
  Scanner scanner(label);
  uint8_t cage = 0;
  uint8_t port = 0;
  if (!scanner.Take("1/") || !scanner.Decimal(cage) || !scanner.Take("/") ||
      !scanner.Decimal(port) || !scanner.AtEnd() || cage < 1 || cage > 32 || port < 1 || port > 2) {
    return false;
  }
  number = 2 * (cage - 1) + port;
  return true;
}

bool TakeAddress(Scanner& scanner, End& end) {
  std::string_view label;
  if (!scanner.Decimal(end.lid) || !scanner.Until("[", label) ||
      !NumberOfLabel(label, end.number)) {
    return false;
  }
  if (label.find('/') != std::string_view::npos) end.label = label;
  return scanner.SkipPast("]");
}

// "( Could be 4X Could be 25.78125 Gbps)": the best that both ends support, where the link is
// worse.
RateSet ParseBetterRate(Scanner scanner) {
  RateSet better;
  for (unsigned number = 0; scanner.SkipPast("Could be") && scanner.Decimal(number);) {
    if (!scanner.Take("X")) {
      better.AddSpeed(SpeedOfLane(number));
      continue;
    }
    for (unsigned code = 1; code <= 16; code *= 2) {
      if (LanesOfWidthCode(code) == number) better.AddWidthCodes(code);
    }
  }
  return better;
}

// "4X 10.0 Gbps (FDR10) Active", or just "Down".
bool ParseLink(std::string_view text, Row& row) {
  Scanner scanner(text);
  unsigned gbps = 0;
  if (TakeLanes(scanner, row.rate) && scanner.Decimal(gbps)) {
    row.rate.speed = scanner.SkipPast("(FDR10)") ? Speed::kFdr10 : SpeedOfLane(gbps);
  }
  for (const PortState state :
       {PortState::kActive, PortState::kDown, PortState::kInit, PortState::kArmed}) {
    if (Scanner(scanner).SkipPast(Name(state))) {
      row.state = state;
      return true;
    }
  }
  return false;
}

bool TakePeer(Scanner& scanner, End& peer) {
  if (scanner.Take("[") || scanner.Take("\"Port not available\"")) return true;
  std::string_view description;
  scanner.PrefixedHex(peer.guid);
  if (!TakeAddress(scanner, peer) || !scanner.Take("\"") || !scanner.UntilLast("\"", description)) {
    return false;
  }
  peer.description = description;
  return true;
}

bool TakeRow(Scanner scanner, Row& row) {
  std::string_view own;
  std::string_view link;
  if (!scanner.Until("==(", own) || !scanner.Until("/", link) || !scanner.SkipPast("==>")) {
    return false;
  }
  Scanner port(own);
  std::string_view description;
  if (port.PrefixedHex(row.port.guid) && port.Take("\"") && port.UntilLast("\"", description)) {
    row.port.description = description;
    row.type.reset();
  }
  if (!TakeAddress(port, row.port) || !ParseLink(link, row) || !TakePeer(scanner, row.peer)) {
    return false;
  }
  row.supported = ParseBetterRate(scanner);
  return true;
}

bool TakeHeading(Scanner scanner, Row& heading) {
  heading.type = scanner.Take("Switch:")   ? std::optional(NodeType::kSwitch)
                 : scanner.Take("CA:")     ? std::optional(NodeType::kCa)
                 : scanner.Take("Router:") ? std::optional(NodeType::kRouter)
                                           : std::nullopt;
  std::string_view description;
  if (!heading.type ||
      (heading.type == NodeType::kSwitch && !scanner.PrefixedHex(heading.port.guid)) ||
      !scanner.UntilLast(":", description)) {
    return false;
  }
  heading.port.description = description;
  return true;
}

bool IsRow(Scanner scanner) {
  Guid guid{};
  unsigned lid = 0;
  return (scanner.PrefixedHex(guid) || scanner.Decimal(lid)) && scanner.SkipPast("] ==(");
}

std::deque<Row> ReadRows(LineReader& lines) {
  std::deque<Row> rows;
  Row heading;
  for (std::string_view line; lines.Next(line);) {
    if (IsRow(Scanner(line))) {
      lines.ContinueSection();
      Row& row = rows.emplace_back(heading);
      row.line = lines.line_number();
      if (!TakeRow(Scanner(line), row)) {
        lines.Fail("the port is cut short, damaged, or has a label of a kind that is not known");
      }
      if (row.port.guid == Guid{}) lines.Fail("a port comes before its Switch: line");
      if (rows.size() > DumpBuilder::kMaxRecords) lines.Fail("too many ports are described");
    } else if (Row next; TakeHeading(Scanner(line), next)) {
      lines.StartSection();
      heading = std::move(next);
    } else {
      SkipUnlessFatal(lines, line);
    }
  }
  return rows;
}

// Only a switch has one GUID on ports of different numbers.
void InferTypes(std::deque<Row>& rows) {
  absl::flat_hash_map<Guid, std::pair<PortNum, NodeType>> nodes;
  for (const Row& row : rows) {
    auto& [number, type] =
        nodes.try_emplace(row.port.guid, row.port.number, NodeType::kCa).first->second;
    if (number != row.port.number) type = NodeType::kSwitch;
  }
  for (Row& row : rows) row.type = row.type.value_or(nodes[row.port.guid].second);
}

class PeerFinder {
 public:
  PeerFinder(const std::deque<Row>& rows, const std::string& file) : file_(file) {
    for (const Row& row : rows) {
      by_guid_.try_emplace(row.port.guid, &row);
      if (row.port.lid != kNoLid) Note(by_lid_, row.port.lid, row);
    }
    // Only a node without a LID of its own needs to be known by a whole cable.
    for (const Row& row : rows) {
      if (Get(by_lid_, row.port.lid) != nullptr) continue;
      Note(by_cable_, std::pair(row.port.Identity(), row.peer.Identity()), row);
    }
  }

  // A row of the node at the far end.
  const Row& Find(const Row& row) const {
    const bool by_guid = row.peer.guid != Guid{};
    const Row* found = by_guid ? Get(by_guid_, row.peer.guid) : Get(by_lid_, row.peer.lid);
    if (found == nullptr && !by_guid) {
      found = Get(by_cable_, std::pair(row.peer.Identity(), row.port.Identity()));
    }
    if (found != nullptr) return *found;
    throw InputError(file_, row.line,
                     fmt::format("no one node in this file is the peer \"{}\" with lid {}: the "
                                 "output is cut short, filtered, or needs iblinkinfo -l",
                                 row.peer.description, row.peer.lid));
  }

 private:
  using Identity = decltype(End().Identity());

  // A key that two nodes share finds neither.
  template <class Map, class Key>
  static void Note(Map& map, const Key& key, const Row& row) {
    const Row*& known = map.try_emplace(key, &row).first->second;
    if (known != nullptr && known->port.guid != row.port.guid) known = nullptr;
  }
  template <class Map, class Key>
  static const Row* Get(const Map& map, const Key& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : found->second;
  }

  const std::string& file_;
  absl::flat_hash_map<Guid, const Row*> by_guid_;
  absl::flat_hash_map<Lid, const Row*> by_lid_;
  absl::flat_hash_map<std::pair<Identity, Identity>, const Row*> by_cable_;
};

void Read(LineReader& lines, Documents& documents) {
  std::deque<Row> rows = ReadRows(lines);
  InferTypes(rows);
  const PeerFinder peers(rows, lines.name());
  const auto facts = [](const Row& node, const End& end) {
    return PortFacts{.node = {node.port.guid, *node.type, node.port.description},
                     .number = end.number,
                     .lid = end.lid};
  };
  DumpBuilder dump(lines);
  for (const Row& row : rows) {
    PortFacts port = facts(row, row.port);
    port.rate = row.rate;
    port.state = row.state;
    port.supported = row.supported;
    port.label = row.port.label;
    if (row.peer.number == 0) {
      dump.AddPort(port, row.line);
    } else {
      dump.AddCableEnd(port, facts(peers.Find(row), row.peer), row.line);
    }
  }
  documents.Add(std::move(dump).Finish(TopologyDump::Detail::kPortGuids, lines.line_number()));
}

bool Starts(std::string_view text) {
  Scanner scanner(text);
  Row heading;
  if (TakeHeading(scanner, heading)) scanner.NextLine();
  return IsRow(scanner);
}

}  // namespace

Format IblinkinfoFormat() {
  return {.name = "iblinkinfo", .starts = Starts, .read = Read, .file_names = {"iblinkinfo.txt"}};
}

}  // namespace ibverify
