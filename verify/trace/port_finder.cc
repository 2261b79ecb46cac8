#include "verify/trace/port_finder.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "src/fabric/input_error.h"
#include "src/fabric/node_names.h"
#include "src/formats/host_list/adapter_name.h"
#include "src/formats/host_list/host_list.h"
#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

constexpr size_t kGuidDigits = 16;
constexpr size_t kCandidatesShown = 8;

std::string Lowered(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

}  // namespace

std::optional<uint64_t> ParseAddress(std::string_view text) {
  // ibnetdiscover names a node by its kind and GUID.
  if (text.size() == kGuidDigits + 2 && (text.starts_with("S-") || text.starts_with("H-"))) {
    text.remove_prefix(2);
  }
  Scanner scan(text);
  uint64_t number = 0;
  const bool hex = text.size() == kGuidDigits || Scanner(text).Take("0x");
  if (!(hex ? scan.Hex(number) : scan.Decimal(number)) || !scan.AtEnd()) return std::nullopt;
  return number;
}

PortFinder::PortFinder(const Topology& topology) : topology_(topology) {
  for (NodeId id = 0; id < topology.nodes().size(); ++id) {
    const std::string_view description = Trim(topology.node(id).description);
    if (description.empty()) continue;
    by_description_.emplace(description, id);
    by_name_.emplace(Lowered(description), id);
    if (const std::string name = ShortName(description); name != description) {
      by_name_.emplace(Lowered(name), id);
    }
    by_first_word_.emplace(Lowered(description.substr(0, description.find(' '))), id);
    if (topology.IsSwitch(id)) continue;
    if (const auto name = ParseAdapterName(description))
      by_server_.emplace(Lowered(name->server), id);
  }
}

void PortFinder::AddPortsOf(NodeId id, std::vector<PortId>& ports) const {
  for (const Port& port : topology_.PortsOf(id)) {
    const PortId each = topology_.PortOf(id, port.number);
    if (topology_.IsAddressable(each)) ports.push_back(each);
  }
}

std::vector<PortId> PortFinder::ByNumber(uint64_t number) const {
  PortId port = topology_.FindPort(Guid{number});
  if (port == kNone && number <= Raw(kMaxUnicastLid))
    port = topology_.PortAt(static_cast<Lid>(number));
  if (port == kNone) port = topology_.FindVirtualPort(Guid{number});
  if (port != kNone) return {port};
  std::vector<PortId> ports;
  if (const NodeId id = topology_.FindNode(Guid{number}); id != kNone) AddPortsOf(id, ports);
  return ports;
}

std::vector<PortId> PortFinder::PortsOf(const Index& index, std::string_view name) const {
  std::vector<PortId> ports;
  for (auto [entry, end] = index.equal_range(name); entry != end; ++entry) {
    AddPortsOf(entry->second, ports);
  }
  return ports;
}

void PortFinder::MergePlanes(std::vector<PortId>& ports) const {
  const auto same_adapter = [&](PortId a, PortId b) {
    const Port& first = topology_.port(a);
    const Port& second = topology_.port(b);
    return first.node == second.node && first.lid == second.lid && first.plane != second.plane;
  };
  ports.erase(std::unique(ports.begin(), ports.end(), same_adapter), ports.end());
}

std::vector<PortId> PortFinder::ByName(std::string_view name) const {
  std::vector<PortId> ports = PortsOf(by_description_, name);
  for (const Index* index : {&by_name_, &by_first_word_, &by_server_}) {
    if (ports.empty()) ports = PortsOf(*index, Lowered(name));
  }
  Scanner scan(name);
  unsigned number = 0;
  if (ports.empty() && scan.UntilLast("port", name) && scan.Decimal(number) && scan.AtEnd()) {
    ports = ByName(name);
    std::erase_if(ports, [&](PortId port) { return topology_.port(port).number != number; });
  }
  return ports;
}

std::vector<PortId> PortFinder::Candidates(std::string_view text) const {
  std::vector<PortId> ports = ByName(Trim(text));
  if (const std::optional<uint64_t> number = ParseAddress(text)) {
    for (const PortId port : ByNumber(*number)) {
      if (std::ranges::find(ports, port) == ports.end()) ports.push_back(port);
    }
  }
  MergePlanes(ports);
  return ports;
}

PortId PortFinder::Find(std::string_view text) const {
  const std::vector<PortId> ports = Candidates(text);
  if (ports.size() == 1) return ports.front();
  if (ports.empty()) throw InputError(fmt::format("no port has the LID, GUID or name '{}'", text));
  std::string candidates;
  for (const PortId port : std::span(ports).first(std::min(ports.size(), kCandidatesShown))) {
    candidates +=
        fmt::format("{}{} (GUID {}, lid {})", candidates.empty() ? "" : "; ",
                    topology_.PortName(port), topology_.port(port).guid, topology_.port(port).lid);
  }
  throw InputError(fmt::format("'{}' is ambiguous among {} ports: {}{}", text, ports.size(),
                               candidates, ports.size() > kCandidatesShown ? "; ..." : ""));
}

NodeId PortFinder::FindNode(std::string_view text) const {
  const std::vector<PortId> ports = Candidates(text);
  const bool one_node = !ports.empty() && std::ranges::all_of(ports, [&](PortId port) {
    return topology_.port(port).node == topology_.port(ports.front()).node;
  });
  return topology_.port(one_node ? ports.front() : Find(text)).node;
}

std::vector<PortId> PortFinder::PortsOfServer(std::string_view name) const {
  std::vector<PortId> ports = PortsOf(by_server_, Lowered(name));
  if (ports.empty()) {
    // With its domain.
    ports = PortsOf(by_first_word_, Lowered(name));
    std::erase_if(ports, [&](PortId port) {
      const NodeId node = topology_.port(port).node;
      return topology_.IsSwitch(node) || !ParseAdapterName(topology_.node(node).description);
    });
  }
  MergePlanes(ports);
  // By length first, so that mlx5_10 follows mlx5_9.
  std::ranges::stable_sort(ports, {}, [&](PortId port) {
    const std::string_view description = topology_.node(topology_.port(port).node).description;
    return std::pair(description.size(), description);
  });
  return ports;
}

std::vector<PortId> PortFinder::FindAll(std::string_view text) const {
  std::vector<std::string> names{std::string(Trim(text))};
  if (text.find_first_of("[,") != std::string_view::npos && Candidates(text).empty()) {
    try {
      names = ExpandHostList(text);
    } catch (const std::invalid_argument& error) {
      throw InputError(fmt::format("'{}' is no host list: {}", text, error.what()));
    }
    if (names.empty()) throw InputError(fmt::format("the host list '{}' is empty", text));
  }
  std::vector<PortId> all;
  for (const std::string& name : names) {
    std::vector<PortId> ports = ParseAddress(name) ? std::vector<PortId>() : PortsOfServer(name);
    if (ports.empty()) ports = {Find(name)};
    all.insert(all.end(), ports.begin(), ports.end());
  }
  std::set<PortId> listed;
  std::erase_if(all, [&](PortId port) { return !listed.insert(port).second; });
  return all;
}

}  // namespace ibverify
