#include "verify/cli/trace/port_finder.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

constexpr size_t kGuidDigits = 16;
constexpr size_t kCandidatesShown = 8;

std::string Lowered(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

}  // namespace

std::optional<uint64_t> ParseAddress(std::string_view text) {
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
    by_host_name_.emplace(Lowered(description.substr(0, description.find(' '))), id);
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
  if (port != kNone) return {port};
  std::vector<PortId> ports;
  if (const NodeId id = topology_.FindNode(Guid{number}); id != kNone) AddPortsOf(id, ports);
  return ports;
}

std::vector<PortId> PortFinder::ByName(std::string_view name) const {
  std::vector<PortId> ports;
  const auto add = [&](auto range) {
    for (; range.first != range.second; ++range.first) AddPortsOf(range.first->second, ports);
  };
  add(by_description_.equal_range(name));
  if (ports.empty()) add(by_host_name_.equal_range(Lowered(name)));
  Scanner scan(name);
  unsigned number = 0;
  if (ports.empty() && scan.UntilLast("port", name) && scan.Decimal(number) && scan.AtEnd()) {
    ports = ByName(name);
    std::erase_if(ports, [&](PortId port) { return topology_.port(port).number != number; });
  }
  return ports;
}

PortId PortFinder::Find(std::string_view text) const {
  std::vector<PortId> ports = ByName(Trim(text));
  if (const std::optional<uint64_t> number = ParseAddress(text)) {
    for (const PortId port : ByNumber(*number)) {
      if (std::ranges::find(ports, port) == ports.end()) ports.push_back(port);
    }
  }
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

}  // namespace ibverify
