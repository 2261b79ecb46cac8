#include "verify/cli/whatif/parse_loss.h"

#include <fmt/core.h>

#include <stdexcept>

#include "src/fabric/input_error.h"
#include "src/formats/host_list/host_list.h"
#include "verify/trace/port_finder.h"

namespace ibverify {
namespace {

// A name may itself hold a colon, as "MF0;leaf-1:MQM9700/U1" does, but a port is only numbers.
size_t ColonBeforePort(std::string_view text) {
  const size_t colon = text.rfind(':');
  const bool port_follows = colon != std::string_view::npos && colon + 1 < text.size() &&
                            text.find_first_not_of("0123456789/", colon + 1) == text.npos;
  return port_follows ? colon : std::string_view::npos;
}

PortId FindCable(const Topology& topology, const PortFinder& finder, std::string_view text) {
  const size_t colon = ColonBeforePort(text);
  if (colon == std::string_view::npos) {
    const PortId port = finder.Find(text);
    if (topology.port(port).cabled()) return port;
    throw InputError(fmt::format("it is a switch; name one of its ports, as in {}:1", text));
  }
  const std::string_view name = text.substr(0, colon);
  const std::string_view number = text.substr(colon + 1);
  const NodeId node = finder.FindNode(name);
  const PortId port = topology.PortNamed(node, number);
  if (port == kNone) {
    throw InputError(fmt::format("{} has no port {}; its ports are 1 to {}",
                                 topology.NodeName(node), number, topology.node(node).port_count));
  }
  if (!topology.port(port).cabled()) {
    throw InputError(fmt::format("{} port {} has no cable", topology.NodeName(node), number));
  }
  return port;
}

NodeId FindSwitch(const Topology& topology, const PortFinder& finder, std::string_view name) {
  const NodeId node = finder.FindNode(name);
  if (topology.IsSwitch(node)) return node;
  throw InputError(fmt::format("{} is not a switch; use --cable for an adapter's cable",
                               topology.NodeName(node)));
}

// A switch's name may hold blanks, commas and brackets, so the whole text is tried first.
std::vector<NodeId> FindSwitches(const Topology& topology, const PortFinder& finder,
                                 std::string_view text) {
  try {
    return {FindSwitch(topology, finder, text)};
  } catch (const InputError&) {
    if (text.find_first_of("[,") == std::string_view::npos) throw;
  }
  std::vector<NodeId> found;
  for (const std::string& name : ExpandHostList(text)) {
    found.push_back(FindSwitch(topology, finder, name));
  }
  if (found.empty()) throw InputError("it names no switch");
  return found;
}

// Says which option a refusal is about.
template <class Find>
auto ForOption(std::string_view option, const std::string& value, Find find) {
  try {
    return find(value);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} {}: {}", option, value, error.what()));
  } catch (const std::invalid_argument& error) {
    throw InputError(fmt::format("{} {}: {}", option, value, error.what()));
  }
}

}  // namespace

Loss ParseLoss(const Topology& topology, std::span<const std::string> cables,
               std::span<const std::string> switches) {
  const PortFinder finder(topology);
  Loss loss;
  for (const std::string& text : cables) {
    loss.cables.push_back(ForOption("--cable", text, [&](std::string_view value) {
      return FindCable(topology, finder, value);
    }));
  }
  for (const std::string& text : switches) {
    const std::vector<NodeId> found = ForOption("--switch", text, [&](std::string_view value) {
      return FindSwitches(topology, finder, value);
    });
    loss.switches.insert(loss.switches.end(), found.begin(), found.end());
  }
  return loss;
}

}  // namespace ibverify
