// ibdiagnet2.net_dump has a table of ports for each switch, and .net_dump_ext one for all nodes:
//
//   "leaf", Mellanox, 0x0002c90000200000, LID 24
//     #     : IB# : Sta : LWA : LSA : Neighbor Guid      : N#           : NLID : Neighbor
//     Description 1/1/1 : 1   : ACT : 4x  : 100 : 0x0002c90000100000 : B9D0F0/0/0/1 : 156  : "node
//     mlx5_0"
//
//   Ty : #     : #IB : GUID               : LID       : Sta : Conn LID (#)       : Raw BER : Node
//   Desc SW : 1/1/1 : 1   : 0x0002c90000200000 : 24 (0x18) : ACT : 156 (B9D0F0/0/0/1) : 2e-9    :
//   "leaf"
//
// Both name the far end of a cable by its label, not by its number.
#include <absl/container/flat_hash_map.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <deque>

#include "src/fabric/input_error.h"
#include "src/formats/health/devices.h"
#include "src/formats/ibdiagnet/readers.h"
#include "src/formats/topology/topology_dump.h"

namespace ibverify {
namespace {

constexpr const char* kNoBreakSpace = "\xc2\xa0";

// Fields between colons, of which the last is a description that may hold more of them.
class ColonTable {
 public:
  explicit ColonTable(const LineReader& lines) : lines_(lines) {}

  bool has_heading() const { return !headings_.empty(); }
  void ReadHeading(std::string_view line) {
    Split(line, SIZE_MAX);
    headings_.assign(fields_.begin(), fields_.end());
  }
  void ReadRow(std::string_view line) {
    Split(line, headings_.size());
    if (fields_.size() == headings_.size()) return;
    lines_.Fail(fmt::format("the row has {} fields, but its heading has {}", fields_.size(),
                            headings_.size()));
  }

  // Empty if there is no such column.
  std::string_view operator[](std::string_view heading) const {
    for (size_t i = 0; i < headings_.size(); ++i) {
      if (SameWord(headings_[i], heading)) return fields_[i];
    }
    return {};
  }
  std::string_view Description() const {
    Scanner scan(fields_.back());
    std::string_view text;
    if (scan.Take("\"") && !scan.UntilLast("\"", text)) lines_.Fail("the row is cut short");
    return text;
  }

 private:
  void Split(std::string_view line, size_t most) {
    if (line.find(kNoBreakSpace) != std::string_view::npos) {
      line = pasted_ = absl::StrReplaceAll(std::string(line), {{kNoBreakSpace, " "}});
    }
    fields_.clear();
    for (size_t colon = 0; fields_.size() + 1 < most && (colon = line.find(':')) != line.npos;) {
      fields_.push_back(Trim(line.substr(0, colon)));
      line.remove_prefix(colon + 1);
    }
    fields_.push_back(Trim(line));
  }

  const LineReader& lines_;
  std::string pasted_;
  std::vector<std::string> headings_;
  std::vector<std::string_view> fields_;
};

// A port, with the text that its facts point to.
struct End {
  PortFacts facts;
  std::string description;
  std::string label;

  PortFacts Facts() const {
    PortFacts whole = facts;
    whole.node.description = description;
    whole.label = label;
    return whole;
  }
};

struct Row {
  End port;
  End peer;  // Its label is empty if there is none.
  uint64_t line = 0;
};

// Reads the columns that both files have. Old versions have no labels, and no column `number`.
void ReadPort(const ColonTable& table, std::string_view number, const LineReader& lines, Row& row) {
  PortFacts& port = row.port.facts;
  row.line = lines.line_number();
  row.port.label = table["#"];
  Scanner digits(table[number].empty() ? table["#"] : table[number]);
  Scanner state(table["Sta"]);
  if (!digits.Decimal(port.number) || !digits.AtEnd() || !TakeShortState(state, port.state)) {
    lines.Fail("the port's number or state is damaged");
  }
  Scanner width(table["LWA"]);
  Scanner speed(table["LSA"]);
  if (port.state != PortState::kDown && TakeLanes(width, port.rate))
    TakeLaneSpeed(speed, port.rate);
}

void RequireRoom(const std::deque<Row>& rows, const LineReader& lines) {
  if (rows.size() > DumpBuilder::kMaxRecords) lines.Fail("too many ports are described");
}

// These files give an adapter one GUID. Where that is its node's, and it has two cables, the ports
// get the GUIDs that such adapters have. The planes of one port do share a GUID, and a LID too.
void SeparateAdapterPorts(const std::vector<End*>& adapters) {
  absl::flat_hash_map<Guid, std::pair<Lid, bool>> has_two_lids;
  for (const End* end : adapters) {
    auto& [lid, two] =
        has_two_lids.try_emplace(end->facts.node.guid, end->facts.lid, false).first->second;
    two |= lid != end->facts.lid;
  }
  for (End* end : adapters) {
    PortFacts& port = end->facts;
    if (has_two_lids[port.node.guid].second) port.guid = Guid{Raw(port.node.guid) + port.number};
  }
}

bool TakeSwitchHeading(Scanner scan, End& self) {
  std::string_view description;
  if (!scan.Take("\"") || !scan.UntilLast("\",", description) || !scan.SkipPast(",") ||
      !scan.PrefixedHex(self.facts.node.guid) || !scan.Take(", LID") ||
      !scan.Decimal(self.facts.lid)) {
    return false;
  }
  self.facts.node.type = NodeType::kSwitch;
  self.description = description;
  return true;
}

std::deque<Row> ReadSwitchTables(LineReader& lines) {
  std::deque<Row> rows;
  ColonTable table(lines);
  End self;
  for (std::string_view line; lines.Next(line);) {
    if (Scanner scan(line); scan.Take("# :")) {
      table.ReadHeading(line);
    } else if (TakeSwitchHeading(scan, self)) {
      lines.StartSection();
    } else if (!table.has_heading() || std::ranges::count(line, ':') < 6 || scan.Take("#")) {
      lines.Skip();
    } else {
      lines.ContinueSection();
      RequireRoom(rows, lines);
      table.ReadRow(line);
      Row& row = rows.emplace_back(Row{.port = self});
      ReadPort(table, "IB#", lines, row);
      if (!Scanner(table["Neighbor Guid"]).PrefixedHex(row.peer.facts.node.guid)) continue;
      row.peer.label = table["N#"];
      row.peer.description = table.Description();
      if (row.peer.label.empty() || !Scanner(table["NLID"]).Decimal(row.peer.facts.lid)) {
        lines.Fail("the neighbour's port or LID is damaged");
      }
    }
  }
  return rows;
}

TopologyDump CablingOfSwitchTables(std::deque<Row>& rows, const LineReader& lines) {
  absl::flat_hash_map<std::pair<Guid, std::string_view>, const End*> switch_ports;
  for (const Row& row : rows) {
    switch_ports[{row.port.facts.node.guid, row.port.label}] = &row.port;
    switch_ports[{row.port.facts.node.guid, ""}] = &row.port;
  }
  std::vector<End*> adapters;
  for (Row& row : rows) {
    PortFacts& peer = row.peer.facts;
    if (row.peer.label.empty()) continue;
    if (const auto found =
            switch_ports.find(std::pair<Guid, std::string_view>(peer.node.guid, row.peer.label));
        found != switch_ports.end()) {
      peer.node.type = NodeType::kSwitch;
      peer.number = found->second->facts.number;
    } else if (!switch_ports.contains(std::pair<Guid, std::string_view>(peer.node.guid, "")) &&
               AdapterPortOfLabel(row.peer.label, peer.number)) {
      peer.rate = row.port.facts.rate;
      adapters.push_back(&row.peer);
    } else {
      throw InputError(lines.name(), row.line,
                       fmt::format("the file does not describe port {} of {}; is it cut short?",
                                   row.peer.label, peer.node.guid));
    }
  }
  SeparateAdapterPorts(adapters);
  DumpBuilder dump(lines);
  for (const Row& row : rows) {
    if (row.peer.label.empty()) {
      dump.AddPort(row.port.Facts(), row.line);
    } else if (row.peer.facts.node.type == NodeType::kSwitch) {
      dump.AddCableEnd(row.port.Facts(), row.peer.Facts(), row.line);
    } else {
      dump.AddCable(row.port.Facts(), row.peer.Facts(), row.line);
    }
  }
  return std::move(dump).Finish(TopologyDump::Detail::kPortGuids, lines.line_number());
}

Fec FecNamed(std::string_view name) {
  const auto has = [&](std::string_view part) { return Scanner(name).SkipPast(part); };
  if (has("PLR")) return Fec::kPlr;
  if (has("544")) return Fec::kKp4;
  if (has("LL") || has("271")) return Fec::kLowLatencyRs;
  if (has("STD-RS") || has("STD_RS") || has("528")) return Fec::kStandardRs;
  return has("NO-FEC") || has("NO_FEC") ? Fec::kNone : Fec::kUnknown;
}

void ReadBitErrors(const ColonTable& table, const PortFacts& port, const LineReader& lines,
                   BitErrorRates& rates) {
  const auto rate = [&](std::string_view column) -> std::optional<double> {
    const std::string_view text = table[column];
    if (text.empty() || SameWord(text, "N/A") || SameWord(text, "NA")) return std::nullopt;
    double value = 0;
    if (!absl::SimpleAtod({text.data(), text.size()}, &value) || !(value >= 0 && value < 100)) {
      lines.Fail(fmt::format("'{}' is no {}", text, column));
    }
    return value;
  };
  const PortBitErrors errors{
      port.node.guid,  port.number,           port.rate.speed,   FecNamed(table["FEC mode"]),
      rate("Raw BER"), rate("Effective BER"), rate("Symbol BER")};
  if (errors.raw || errors.effective || errors.symbol) rates.ports.push_back(errors);
}

TopologyDump CablingOfPortTable(std::deque<Row>& rows, const LineReader& lines) {
  std::vector<End*> adapters;
  absl::flat_hash_map<std::pair<Lid, std::string_view>, const End*> by_address;
  for (Row& row : rows) {
    if (row.port.facts.node.type != NodeType::kSwitch) adapters.push_back(&row.port);
    const auto [known, is_new] =
        by_address.try_emplace({row.port.facts.lid, row.port.label}, &row.port);
    if (!is_new) known->second = nullptr;
  }
  SeparateAdapterPorts(adapters);
  DumpBuilder dump(lines);
  for (const Row& row : rows) {
    if (row.peer.label.empty()) {
      dump.AddPort(row.port.Facts(), row.line);
      continue;
    }
    const auto found =
        by_address.find(std::pair<Lid, std::string_view>(row.peer.facts.lid, row.peer.label));
    if (found == by_address.end() || found->second == nullptr) {
      throw InputError(lines.name(), row.line,
                       fmt::format("no one row of this file is port {} of lid {}; use db_csv",
                                   row.peer.label, row.peer.facts.lid));
    }
    dump.AddCableEnd(row.port.Facts(), found->second->Facts(), row.line);
  }
  return std::move(dump).Finish(TopologyDump::Detail::kPortGuids, lines.line_number());
}

}  // namespace

bool StartsNetDump(std::string_view text) {
  Scanner scan(text);
  End self;
  return TakeSwitchHeading(scan, self) && scan.NextLine() && scan.Take("# :");
}

void ReadNetDump(LineReader& lines, RunFile& file) {
  std::deque<Row> rows = ReadSwitchTables(lines);
  AddCabling(CablingOfSwitchTables(rows, lines), file);
}

bool StartsNetDumpExt(std::string_view text) { return Scanner(text).Take("Ty : # :"); }

void ReadNetDumpExt(LineReader& lines, RunFile& file) {
  std::deque<Row> rows;
  ColonTable table(lines);
  BitErrorRates rates;
  for (std::string_view line; lines.Next(line);) {
    Scanner scan(line);
    NodeType type{};
    if (StartsNetDumpExt(line)) {
      table.ReadHeading(line);
      continue;
    }
    if (!table.has_heading() || !TakeNodeType(scan, type) || !(scan.Maybe("R") && scan.Take(":"))) {
      lines.Skip();
      continue;
    }
    lines.ContinueSection();
    RequireRoom(rows, lines);
    table.ReadRow(line);
    Row& row = rows.emplace_back();
    PortFacts& port = row.port.facts;
    port.node.type = type;
    ReadPort(table, table["#IB"].empty() ? "IB#" : "#IB", lines, row);
    if (!Scanner(table["GUID"]).PrefixedHex(port.node.guid) ||
        !Scanner(table["LID"]).Decimal(port.lid)) {
      lines.Fail("the port's GUID or LID is damaged");
    }
    row.port.description = table.Description();
    Scanner peer(table["Conn LID (#)"]);
    if (std::string_view label;
        peer.Decimal(row.peer.facts.lid) && peer.Take("(") && peer.UntilLast(")", label)) {
      row.peer.label = label;
    }
    if (port.state != PortState::kDown) ReadBitErrors(table, port, lines, rates);
  }
  if (!rates.ports.empty()) file.Add(Topic::kBitErrors, std::move(rates));
  try {
    AddCabling(CablingOfPortTable(rows, lines), file);
  } catch (const InputError&) {
    file.parts[Topic::kCabling].damage = std::current_exception();
  }
}

}  // namespace ibverify
