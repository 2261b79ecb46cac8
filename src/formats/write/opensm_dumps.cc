#include "src/formats/write/opensm_dumps.h"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_invoke.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include "src/fabric/distances/switch_distances.h"
#include "src/formats/health/formats.h"
#include "src/formats/write/description.h"

namespace ibverify {
namespace {

constexpr char kSubnetLst[] = "opensm-subnet.lst";
constexpr char kFdbs[] = "opensm.fdbs";
constexpr char kLfts[] = "opensm-lfts.dump";
constexpr char kCaOrder[] = "opensm-ftree-ca-order.dump";

bool HasCable(const Topology& topology, NodeId at) {
  return std::ranges::any_of(topology.PortsOf(at), &Port::cabled);
}

// The last `width` decimal digits of a byte.
void PutDigits(char* to, uint8_t value, size_t width) {
  static constexpr auto kDigits = [] {
    std::array<std::array<char, 3>, 256> digits{};
    for (int n = 0; n < 256; ++n) {
      digits[n] = {char('0' + n / 100), char('0' + n / 10 % 10), char('0' + n % 10)};
    }
    return digits;
  }();
  std::memcpy(to, kDigits[value].end() - width, width);
}

// The rows of one switch differ from those of the next in a few digits, so the
// text is made once and patched.
class Rows {
 public:
  void Add(std::string_view row) {
    text_ += row;
    starts_.push_back(text_.size());
  }
  char* operator[](size_t row) { return &text_[starts_[row]]; }
  std::string_view Between(size_t first, size_t end) const {
    return std::string_view(text_).substr(starts_[first], starts_[end] - starts_[first]);
  }

 private:
  std::string text_;
  std::vector<size_t> starts_{0};
};

std::string LinkEnd(const Topology& topology, const Port& port, int vendor_digits) {
  const Node& node = topology.node(port.node);
  const bool is_switch = node.type == NodeType::kSwitch;
  return fmt::format(
      "{{ {} Ports:{:02X} SystemGUID:{:016x} NodeGUID:{:016x} PortGUID:{:016x} VenID:{:0{}} "
      "DevID:0000 Rev:00000000 {{{}}} LID:{:04X} PN:{:02X} }}",
      is_switch ? "SW" : (node.type == NodeType::kCa ? "CA" : "Rt"), node.port_count,
      Raw(node.guid), Raw(node.guid), Raw(port.guid), 0, vendor_digits, DumpedDescription(node),
      Raw(is_switch ? topology.port(node.first_port).lid : port.lid), port.number);
}

std::string LinkState(const Port& port) {
  // OpenSM has no figure for the generations after HDR.
  constexpr std::array kSpeeds{"??", "2.5", "5", "10", "FDR10", "14", "25", "50", "100", "200"};
  constexpr std::array kStates{"ACT", "DWN", "INI", "ARM", "ACT"};
  return fmt::format("PHY={} LOG={} SPD={}",
                     port.rate.lanes == 0 ? "??" : fmt::format("{}x", port.rate.lanes),
                     kStates.at(Raw(port.state)), kSpeeds.at(Raw(port.rate.speed)));
}

class FdbsWriter {
 public:
  explicit FdbsWriter(const Topology& topology)
      : topology_(topology), distances_(SwitchDistances(topology)) {
    rows_.Add("");
    targets_.emplace_back();
    for (unsigned lid = 1; lid <= Raw(topology.top_lid()); ++lid) {
      rows_.Add(fmt::format("0x{:04X} : 000  : 00   : yes\n", lid));
      const PortId owner = topology.PortAt(static_cast<Lid>(lid));
      const NodeId node = owner == kNone ? kNone : topology.port(owner).node;
      const bool end_port = owner != kNone && !topology.IsSwitch(node);
      targets_.push_back({end_port ? topology.Neighbour(owner) : node, end_port});
    }
  }

  std::string_view Table(NodeId at, std::span<const PortNum> ports) {
    text_ = fmt::format("dump_ucast_routes: Switch {}\nLID    : Port : Hops : Optimal\n",
                        topology_.node(at).guid);
    std::array<const uint8_t*, 256> beyond{};
    for (PortNum port = 1; port <= topology_.node(at).port_count; ++port) {
      const NodeId far = SwitchBehind(topology_, topology_.PortOf(at, port));
      if (far != kNone) beyond[port] = distances_[far].data();
    }
    const std::span<const uint8_t> here = distances_[at];
    std::vector<PortNum> best_ports;
    size_t copied = 1;
    for (size_t lid = 1; lid < targets_.size(); ++lid) {
      const auto [to, last_hop] = targets_[lid];
      const PortNum port = lid < ports.size() ? ports[lid] : kNoRoute;
      const bool known = topology_.IsSwitch(to) && (to == at || beyond[port] != nullptr);
      const unsigned hops =
          !known ? kUnreachable : (to == at ? 0 : beyond[port][to] + 1) + last_hop;
      constexpr unsigned kMostHops = 99;
      if (port != kNoRoute && hops <= kMostHops && hops == here[to] + last_hop) {
        PutDigits(rows_[lid] + kPortColumn, port, 3);
        PutDigits(rows_[lid] + kHopsColumn, hops, 2);
        continue;
      }
      text_ += rows_.Between(std::exchange(copied, lid + 1), lid);
      text_.append(rows_[lid], kPortColumn);
      if (port == kNoRoute) {
        text_ += "UNREACHABLE\n";
      } else if (hops > kMostHops) {
        text_ += fmt::format("{:03}  : HOPS UNKNOWN\n", port);
      } else {
        if (best_ports.empty()) best_ports = ShortestPorts(topology_, distances_, at);
        text_ += fmt::format("{:03}  : {:02}   : No {} hop path possible via port {}!\n", port,
                             hops, here[to] + last_hop, best_ports[to]);
      }
    }
    return text_ += rows_.Between(copied, targets_.size());
  }

 private:
  static constexpr size_t kPortColumn = 9;
  static constexpr size_t kHopsColumn = 16;
  struct Target {
    NodeId at = kNone;
    unsigned last_hop = 0;  // 1 for an end port.
  };

  const Topology& topology_;
  const ByteMatrix distances_;
  std::vector<Target> targets_;
  Rows rows_;
  std::string text_;
};

std::string LftRow(const Topology& topology, Lid lid) {
  const PortId owner = topology.PortAt(lid);
  if (owner == kNone) return fmt::format("0x{:04x} 000 # unknown node and type\n", Raw(lid));
  const Node& node = topology.node(topology.port(owner).node);
  constexpr std::array kTypes{"Switch", "Channel Adapter", "Router"};
  return fmt::format("0x{:04x} 000 # {} portguid {}: '{}'\n", Raw(lid), kTypes.at(Raw(node.type)),
                     topology.port(owner).guid, DumpedDescription(node));
}

}  // namespace

void WriteSubnetLst(const Topology& topology, const TextSink& sink) {
  std::string text;
  for (const Port& port : topology.ports()) {
    if (!port.cabled()) continue;
    text += fmt::format("{} {} {}\n", LinkEnd(topology, port, 6),
                        LinkEnd(topology, topology.port(port.peer), 8), LinkState(port));
  }
  sink(text);
}

void WriteFdbs(const Topology& topology, const UnicastTables& tables, const TextSink& sink) {
  FdbsWriter writer(topology);
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    if (HasCable(topology, at)) sink(writer.Table(at, tables.row(at)));
  }
}

void WriteLfts(const Topology& topology, const UnicastTables& tables, const TextSink& sink) {
  constexpr size_t kPortColumn = 7;
  const size_t end = Raw(tables.top()) + 1U;
  Rows rows;
  for (size_t lid = 0; lid < end; ++lid) rows.Add(LftRow(topology, static_cast<Lid>(lid)));
  std::string text;
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    if (!HasCable(topology, at)) continue;
    const Node& node = topology.node(at);
    text = fmt::format("Unicast lids [0-{}] of switch Lid {} guid {} ('{}'):\n", tables.top(),
                       topology.port(node.first_port).lid, node.guid, DumpedDescription(node));
    const std::span<const PortNum> ports = tables.row(at);
    size_t copied = 0;
    for (size_t lid = 0; lid < end; ++lid) {
      if (ports[lid] <= node.port_count) {
        PutDigits(rows[lid] + kPortColumn, ports[lid], 3);
      } else {
        text += rows.Between(std::exchange(copied, lid + 1), lid);
      }
    }
    text += rows.Between(copied, end);
    text += fmt::format("{} lids dumped\n", tables.top());
    sink(text);
  }
}

void WriteCaOrder(const Topology& topology, std::span<const PortId> order, const TextSink& sink) {
  std::string text;
  for (const PortId host : order) {
    if (host == kNone) {
      text += "0xFFFF\tDUMMY\n";
      continue;
    }
    const Port& port = topology.port(host);
    text +=
        fmt::format("0x{:04x}\t{}\n", Raw(port.lid), DumpedDescription(topology.node(port.node)));
  }
  sink(text);
}

Replacing AsDump(bool ours, bool renews) {
  return {.objection =
              [ours](const std::string&) {
                return ours ? ""
                            : "was not written by this command, and would be overwritten; give "
                              "another folder";
              },
          .renews = renews,
          .removes_stale = true};
}

bool HoldsOurDumps(const std::filesystem::path& folder) {
  // Real devices have a device ID, and ibsim's a revision. We know neither, and write zeros.
  std::string link;
  std::getline(std::ifstream(folder / kSubnetLst), link);
  return link.find("DevID:0000 Rev:00000000") != link.rfind("DevID:0000 Rev:00000000") &&
         !std::filesystem::exists(folder / kSweepFileName);
}

void ClaimOpenSmDumps(const std::filesystem::path& folder, bool renews, Outputs& outputs) {
  outputs.AllowFolder(folder);
  const Replacing replacing = AsDump(HoldsOurDumps(folder), renews);
  for (const char* name : {kSubnetLst, kFdbs, kLfts, kCaOrder}) {
    outputs.Claim(folder / name, replacing);
  }
}

void WriteOpenSmDumps(const Fabric& fabric, const std::filesystem::path& folder, Outputs& outputs) {
  const TextSink lfts = outputs.Open(folder / kLfts);
  tbb::parallel_invoke([&] { WriteLfts(fabric.topology, *fabric.unicast, lfts); },
                       [&] {
                         WriteFdbs(fabric.topology, *fabric.unicast, outputs.Open(folder / kFdbs));
                         WriteSubnetLst(fabric.topology, outputs.Open(folder / kSubnetLst));
                         WriteCaOrder(fabric.topology, fabric.ca_order,
                                      outputs.Open(folder / kCaOrder));
                       });
}

void WriteOpenSmDumps(const Fabric& fabric, const std::filesystem::path& folder) {
  Outputs outputs;
  ClaimOpenSmDumps(folder, /*renews=*/false, outputs);
  WriteOpenSmDumps(fabric, folder, outputs);
  outputs.Commit();
}

}  // namespace ibverify
