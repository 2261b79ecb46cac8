// ibdiagnet2.db_csv. Any section can be switched off; the cabling needs NODES and LINKS.
#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "src/fabric/input_error.h"
#include "src/formats/topology/csv_section.h"
#include "src/formats/topology/formats.h"
#include "src/formats/topology/switch_settings.h"
#include "src/formats/topology/topology_dump.h"

namespace ibverify {
namespace {

// ibdiagnet packs the speed fields of PortInfo and its extensions into one number, a byte each.
Speed SpeedOfCode(uint32_t code) {
  constexpr std::array<std::pair<uint32_t, Speed>, 9> kFastestFirst{{{1 << 24, Speed::kXdr},
                                                                     {0x800, Speed::kNdr},
                                                                     {0x400, Speed::kHdr},
                                                                     {0x200, Speed::kEdr},
                                                                     {0x100, Speed::kFdr},
                                                                     {1 << 16, Speed::kFdr10},
                                                                     {4, Speed::kQdr},
                                                                     {2, Speed::kDdr},
                                                                     {1, Speed::kSdr}}};
  for (const auto& [bit, speed] : kFastestFirst) {
    if ((code & bit) != 0) return speed;
  }
  return Speed::kUnknown;
}

class Reader {
 public:
  Reader(LineReader& lines, Documents& documents) : lines_(lines), documents_(documents) {}

  void Read() {
    for (std::string_view line; lines_.Next(line);) {
      Scanner scanner(line);
      if (!scanner.Take("START_")) {
        lines_.Skip();
        continue;
      }
      const std::string name = absl::AsciiStrToUpper(std::string(scanner.rest()));
      CsvSection section(lines_, name);
      if (name == "NODES") ReadNodes(section);
      if (name == "PORTS") ReadPorts(section);
      if (name == "LINKS") ReadLinks(section);
      if (name == "SWITCHES") ReadSwitches(section);
      if (name == "AR_INFO") ReadAdaptiveRouting(section);
      section.SkipRows();
    }
    if (!nodes_.empty() && !links_.empty()) documents_.Add(Finish());
  }

 private:
  using PortName = std::pair<Guid, PortNum>;
  struct NodeRow {
    NodeFacts facts;
    std::string description;
    uint64_t line;
  };
  struct LinkRow {
    PortName a, b;
    uint64_t line;
  };

  void Limit(size_t rows) const {
    if (rows >= DumpBuilder::kMaxRecords) lines_.Fail("the section has too many rows");
  }

  void ReadNodes(CsvSection& section) {
    const size_t guid = section.Column("NodeGUID");
    const size_t type = section.Column("NodeType");
    const size_t ports = section.Column("NumPorts");
    const size_t description = section.Column("NodeDesc");
    constexpr std::array kTypes{NodeType::kCa, NodeType::kSwitch, NodeType::kRouter};
    while (section.NextRow()) {
      Limit(nodes_.size());
      const unsigned code = section.Number<uint8_t>(type) - 1U;
      if (code >= kTypes.size()) lines_.Fail("NodeType is not 1, 2 or 3");
      node_by_guid_.try_emplace(section.Number<Guid>(guid), nodes_.size());
      nodes_.push_back({{.guid = section.Number<Guid>(guid),
                         .type = kTypes[code],
                         .port_count = section.Number<PortNum>(ports)},
                        std::string(section.Text(description)),
                        lines_.line_number()});
    }
  }

  void ReadPorts(CsvSection& section) {
    const size_t node = section.Column("NodeGuid");
    const size_t guid = section.Column("PortGuid");
    const size_t number = section.Column("PortNum");
    const size_t lid = section.Column("LID");
    const auto lmc = section.FindColumn("LMC");
    const auto state = section.FindColumn("PortState");
    const auto width = section.FindColumn("LinkWidthActv");
    const auto speed = section.FindColumn("LinkSpeedActv");
    while (section.NextRow()) {
      Limit(ports_.size());
      PortFacts& port = ports_[{section.Number<Guid>(node), section.Number<PortNum>(number)}];
      port.guid = section.Number<Guid>(guid);
      port.lid = section.Number<Lid>(lid);
      if (lmc) port.lmc = section.Number<uint8_t>(*lmc);
      // State 5, ActiveDefer, still is Active to the subnet.
      if (state) port.state = std::min(section.Number<PortState>(*state), PortState::kActive);
      if (width) port.rate.lanes = LanesOfWidthCode(section.Number<uint32_t>(*width));
      if (speed) port.rate.speed = SpeedOfCode(section.Number<uint32_t>(*speed));
    }
  }

  void ReadLinks(CsvSection& section) {
    const std::array columns{section.Column("NodeGuid1"), section.Column("PortNum1"),
                             section.Column("NodeGuid2"), section.Column("PortNum2")};
    while (section.NextRow()) {
      Limit(links_.size());
      links_.push_back({{section.Number<Guid>(columns[0]), section.Number<PortNum>(columns[1])},
                        {section.Number<Guid>(columns[2]), section.Number<PortNum>(columns[3])},
                        lines_.line_number()});
    }
  }

  void ReadSwitches(CsvSection& section) {
    const auto guid = section.FindColumn("NodeGUID");
    const auto top = section.FindColumn("LinearFDBTop");
    FdbTops tops;
    while (guid && top && section.NextRow()) {
      Limit(tops.by_switch.size());
      // A switch that routes by private tables reports 0 here.
      const Lid lid = section.Number<Lid>(*top);
      if (lid != kNoLid) tops.by_switch.emplace_back(section.Number<Guid>(*guid), lid);
    }
    documents_.Add(std::move(tops));
  }

  void ReadAdaptiveRouting(CsvSection& section) {
    const size_t enabled = section.Column("e");
    while (section.NextRow()) {
      if (section.Number<uint8_t>(enabled) == 0) continue;
      return documents_.Add(
          AdaptiveRoutingSign{fmt::format("{}:{}", lines_.name(), lines_.line_number())});
    }
  }

  PortFacts Facts(const NodeRow& node, PortNum number) const {
    const auto found = ports_.find(PortName(node.facts.guid, number));
    PortFacts port = found == ports_.end() ? PortFacts() : found->second;
    port.node = node.facts;
    port.node.description = node.description;
    port.number = number;
    if ((node.facts.type == NodeType::kSwitch) != (number == 0)) port.lid = kNoLid;
    return port;
  }

  PortFacts LinkEnd(PortName name, uint64_t line) const {
    const auto node = node_by_guid_.find(name.first);
    if (node == node_by_guid_.end() || (!ports_.empty() && !ports_.contains(name))) {
      throw InputError(
          lines_.name(), line,
          fmt::format("{} port {} is not in NODES and PORTS", name.first, name.second));
    }
    return Facts(nodes_[node->second], name.second);
  }

  TopologyDump Finish() const {
    DumpBuilder dump(lines_);
    for (const NodeRow& node : nodes_) dump.AddPort(Facts(node, 0), node.line);
    for (const LinkRow& link : links_) {
      const PortFacts a = LinkEnd(link.a, link.line);
      const PortFacts b = LinkEnd(link.b, link.line);
      dump.AddCableEnd(a, b, link.line);
      dump.AddCableEnd(b, a, link.line);
    }
    using Detail = TopologyDump::Detail;
    return std::move(dump).Finish(ports_.empty() ? Detail::kDesign : Detail::kFull,
                                  lines_.line_number());
  }

  LineReader& lines_;
  Documents& documents_;
  std::vector<NodeRow> nodes_;
  absl::flat_hash_map<Guid, size_t> node_by_guid_;
  absl::flat_hash_map<PortName, PortFacts> ports_;
  std::vector<LinkRow> links_;
};

bool Starts(std::string_view text) {
  Scanner scanner(text);
  return scanner.Take("START_") &&
         (scanner.Take("NODES") || scanner.Take("PORTS") || scanner.Take("LINKS") ||
          scanner.Take("SWITCHES") || scanner.Take("AR_INFO")) &&
         scanner.AtEnd();
}

}  // namespace

Format DbCsvFormat() {
  return {.name = "db_csv",
          .starts = Starts,
          .read = [](LineReader& lines, Documents& documents) { Reader(lines, documents).Read(); },
          .file_names = {"*.db_csv"},
          .bulky = true};
}

}  // namespace ibverify
