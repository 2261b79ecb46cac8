// ibnetdiscover's records, and ibsim's net files, which share their grammar:
//
//   switchguid=0x2c90000200003(2c90000200003)
//   Switch 16 "S-0002c90000200003"  # "leaf" base port 0 lid 6 lmc 0
//   [1] "H-0002c90000100030"[1](2c90000100031)  # "node" lid 33 4xQDR
//
// A net file may name nodes freely, and leave out GUIDs and all after the '#'.
#include <absl/container/flat_hash_map.h>

#include <array>
#include <deque>

#include "src/fabric/input_error.h"
#include "src/formats/topology/failed_command.h"
#include "src/formats/topology/formats.h"
#include "src/formats/topology/topology_dump.h"

namespace ibverify {
namespace {

bool TakeHeading(Scanner& scanner, NodeType& type, unsigned& port_count, std::string_view& id) {
  if (scanner.Take("Switch")) {
    type = NodeType::kSwitch;
  } else if (scanner.Take("Hca")) {
    type = NodeType::kCa;
  } else if (!TakeNodeType(scanner, type)) {
    return false;
  }
  return scanner.Decimal(port_count) && scanner.Take("\"") && scanner.Until("\"", id);
}

// "S-0002c90000200003" gives a node's type and GUID.
bool ParseGuidId(std::string_view id, NodeFacts& node) {
  Scanner scanner(id);
  const NodeType type = scanner.Take("S-")   ? NodeType::kSwitch
                        : scanner.Take("R-") ? NodeType::kRouter
                                             : NodeType::kCa;
  if (type == NodeType::kCa) scanner.Maybe("H-");
  Guid guid{};
  if (id.size() != 18 || scanner.rest().size() != 16 || !scanner.Hex(guid) || !scanner.AtEnd()) {
    return false;
  }
  node.type = type;
  node.guid = guid;
  return true;
}

bool TakeGuidSetting(Scanner& scanner, NodeType& type, Guid& guid) {
  type = scanner.Take("switchguid") ? NodeType::kSwitch
         : scanner.Take("rtguid")   ? NodeType::kRouter
                                    : NodeType::kCa;
  return (type != NodeType::kCa || scanner.Take("caguid") || scanner.Take("hcaguid")) &&
         scanner.Maybe("s") && scanner.Take("=") && scanner.Hex(guid);
}

// The settings that a node need not have.
bool TakeOptionalSetting(Scanner scanner, NodeFacts& node) {
  if (scanner.Take("devid=")) {
    scanner.Hex(node.device_id);
  } else if (scanner.Take("sysimgguid=")) {
    scanner.Hex(node.system_guid);
  } else {
    return scanner.Take("vendid=");
  }
  return true;
}

bool TakeAddress(Scanner& scanner, PortFacts& port) {
  uint8_t lmc = 0;
  if (!scanner.Take("lid") || !scanner.Decimal(port.lid) || !scanner.Take("lmc") ||
      !scanner.Decimal(lmc)) {
    return false;
  }
  port.lmc = lmc;
  return true;
}

// [7][ext 3](1/4/1)(2c90000100031), of which only the first part is required. ibdiagnet adds the
// label; a switch's ports have no GUID.
bool TakePortNumber(Scanner& scanner, PortFacts& port, bool on_switch) {
  if (!scanner.Take("[") || !scanner.Decimal(port.number) || !scanner.Take("]")) return false;
  if (scanner.Take("[ext") && !scanner.SkipPast("]")) return false;
  for (std::string_view text; scanner.Take("(");) {
    if (!scanner.Until(")", text)) return false;
    Scanner digits(text);
    Guid guid{};
    if (!on_switch && !Scanner(scanner).Take("(") && digits.Hex(guid) && digits.AtEnd()) {
      port.guid = guid;
    } else if (!SameWord(text, "N/A")) {
      port.label = text;
    }
  }
  return true;
}

class Reader {
 public:
  explicit Reader(LineReader& lines) : lines_(lines) {}

  TopologyDump Read() {
    for (std::string_view line; lines_.Next(line);) {
      Scanner scanner(line);
      if (line.starts_with('[')) {
        ReadCable(scanner);
      } else if (!ReadHeading(scanner) && !ReadSetting(scanner)) {
        SkipUnlessFatal(lines_, line);
      }
    }
    return Finish();
  }

 private:
  // Peers are named before their records come, so cables wait for the end of the file.
  struct Cable {
    PortFacts port;
    PortFacts peer;
    std::string_view peer_id;
    uint64_t line;
  };

  std::string_view Keep(std::string_view text) {
    constexpr size_t kChunk = 2 * LineReader::kMaxLineLength;
    if (kept_.empty() || kept_.back().size() + text.size() > kChunk) {
      kept_.emplace_back().reserve(kChunk);
    }
    kept_.back() += text;
    return std::string_view(kept_.back()).substr(kept_.back().size() - text.size());
  }

  bool ReadSetting(Scanner scanner) {
    if (Scanner(scanner).Take("include \"") || scanner.Take("module =") || scanner.Take("@")) {
      lines_.Fail("ibsim's include, module and alias lines are not read; run ibnetdiscover on it");
    }
    NodeType type{};
    Guid guid{};
    if (!TakeOptionalSetting(scanner, settings_)) {
      if (!TakeGuidSetting(scanner, type, guid)) return false;
      next_guid_[Raw(type)] = guid;
      guid_given_ = true;
    }
    node_.reset();
    return true;
  }

  bool ReadHeading(Scanner scanner) {
    PortFacts self{.node = settings_};
    unsigned port_count = 0;
    std::string_view id;
    if (!TakeHeading(scanner, self.node.type, port_count, id)) return false;
    lines_.StartSection();
    settings_ = {};
    if (port_count > kMaxPortNum) lines_.Fail("a node has 254 ports at most");
    self.node.port_count = port_count;

    // Without a GUID in its name, a node gets the one that ibsim would give it.
    const bool is_switch = self.node.type == NodeType::kSwitch;
    Guid& next_guid = next_guid_[Raw(self.node.type)];
    NodeFacts named{.guid = next_guid};
    const bool id_has_guid = ParseGuidId(id, named);
    self.node.guid = named.guid;
    next_guid = Guid{Raw(named.guid) + (is_switch ? 1 : port_count + 1)};
    free_names_ |= !id_has_guid;
    made_up_guids_ |= !id_has_guid && !guid_given_;

    const bool described = scanner.SkipPast("#") && scanner.Take("\"") &&
                           scanner.UntilLast("\"", self.node.description);
    self.node.description = Keep(described || id_has_guid ? self.node.description : id);
    if (is_switch && scanner.SkipPast("port 0") && !TakeAddress(scanner, self)) {
      lines_.Fail("the switch's LID and LMC are cut short or damaged");
    }
    has_lids_ |= self.lid != kNoLid;
    const auto [known, is_new] = nodes_.try_emplace(Keep(id), self.node);
    if (!is_new && known->second.guid != self.node.guid) {
      lines_.Fail(fmt::format("two nodes are named \"{}\"", id));
    }
    dump_.AddPort(self, lines_.line_number());
    node_ = self.node;
    return true;
  }

  void ReadCable(Scanner scanner) {
    Cable cable{.line = lines_.line_number()};
    const bool on_switch = node_ && node_->type == NodeType::kSwitch;
    if (!TakePortNumber(scanner, cable.port, on_switch) || !scanner.Take("\"") ||
        !scanner.Until("\"", cable.peer_id)) {
      // A prompt such as [root@sm ~]# starts with a bracket too.
      if (cable.port.number == 0) return lines_.Skip();
      lines_.Fail("the port is cut short or damaged: expected [PORT] \"PEER\"[PORT]");
    }
    lines_.ContinueSection();
    if (!node_) lines_.Fail("a port comes before its node's Switch, Ca or Rt line");
    if (!TakePortNumber(scanner, cable.peer, /*on_switch=*/false))
      lines_.Fail("the peer's port is missing or damaged");
    if (cables_.size() >= DumpBuilder::kMaxRecords) lines_.Fail("too many ports are described");
    if (scanner.SkipPast("#")) ReadDetails(scanner, cable);
    has_lids_ |= cable.port.lid != kNoLid;
    cable.port.node = *node_;
    cable.peer_id = Keep(cable.peer_id);
    cable.port.label = Keep(cable.port.label);
    cable.peer.label = {};
    cables_.push_back(cable);
  }

  void ReadDetails(Scanner scanner, Cable& cable) {
    Cable detailed = cable;
    if ((node_->type == NodeType::kSwitch || TakeAddress(scanner, detailed.port)) &&
        scanner.Take("\"") && scanner.UntilLast("\"", detailed.peer.node.description) &&
        scanner.Take("lid") && scanner.Decimal(detailed.peer.lid) &&
        TakeRate(scanner, detailed.port.rate)) {
      cable = detailed;
      cable.peer.node.description = Keep(cable.peer.node.description);
    } else if (has_lids_ && !free_names_) {  // In a net file, this may be a mere comment.
      lines_.Fail("the LIDs, name and rate after the '#' are cut short or damaged");
    }
  }

  void Resolve(Cable& cable) const {
    if (const auto found = nodes_.find(cable.peer_id); found != nodes_.end()) {
      cable.peer.node = found->second;
    } else if (!ParseGuidId(cable.peer_id, cable.peer.node)) {
      throw InputError(
          lines_.name(), cable.line,
          fmt::format("no node is named \"{}\"; is the file cut short?", cable.peer_id));
    }
    if (cable.port.guid == Guid{} && (free_names_ || !has_lids_)) {
      cable.port.guid = Guid{Raw(cable.port.node.guid) + cable.port.number};  // As ibsim does.
    }
  }

  TopologyDump Finish() {
    for (Cable& cable : cables_) {
      Resolve(cable);
      dump_.AddCableEnd(cable.port, cable.peer, cable.line);
    }
    using Detail = TopologyDump::Detail;
    const Detail detail = made_up_guids_              ? Detail::kBareDesign
                          : free_names_ || !has_lids_ ? Detail::kDesign
                                                      : Detail::kFull;
    return std::move(dump_).Finish(detail, lines_.line_number());
  }

  LineReader& lines_;
  DumpBuilder dump_{lines_};
  std::deque<std::string> kept_;
  absl::flat_hash_map<std::string_view, NodeFacts> nodes_;
  std::deque<Cable> cables_;
  NodeFacts settings_;             // Those for the next node.
  std::optional<NodeFacts> node_;  // Whose record is being read.
  std::array<Guid, 3> next_guid_{Guid{0x200000}, Guid{0x100000}, Guid{0x300000}};  // By NodeType.
  bool guid_given_ = false;
  bool made_up_guids_ = false;
  bool free_names_ = false;
  bool has_lids_ = false;
};

bool Starts(std::string_view text) {
  Scanner scanner(text);
  NodeType type{};
  Guid guid{};
  // From the first line of a record, so that none of its settings is missed.
  for (NodeFacts ignored; TakeOptionalSetting(scanner, ignored);) {
    if (!scanner.NextLine()) return false;
  }
  text = scanner.rest();
  if (TakeGuidSetting(scanner, type, guid)) return true;
  scanner = Scanner(text);
  unsigned port_count = 0;
  std::string_view id;
  return TakeHeading(scanner, type, port_count, id);
}

}  // namespace

Format IbnetdiscoverFormat() {
  return {
      .name = "ibnetdiscover",
      .starts = Starts,
      .read = [](LineReader& lines, Documents& documents) { documents.Add(Reader(lines).Read()); },
      .file_names = {"ibnetdiscover.txt", "*.ibnetdiscover"}};
}

}  // namespace ibverify
