#include "verify/topology/port_names.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "src/fabric/node_names.h"
#include "src/formats/host_list/adapter_name.h"
#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

std::string Lower(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

// "mlx5_0" and "1" for "mlx5_0/1", "mlx5_0:1", "mlx5_0/P1" or "mlx5_0 port 1".
std::pair<std::string_view, std::string_view> SplitAdapterPort(std::string_view text) {
  for (const std::string_view mark : {" port ", "/p", "/", ":"}) {
    const size_t at = text.rfind(mark);
    if (at == std::string_view::npos) continue;
    Scanner rest(text.substr(at + mark.size()));
    if (PortNum number = 0; rest.Decimal(number) && rest.AtEnd()) {
      return {Trim(text.substr(0, at)), text.substr(at + mark.size())};
    }
  }
  return {text, ""};
}

// "21" for "port 21", "p21" or "swp21"; "1/3/1" for "ib1/3/1"; nothing if the text is a name.
std::optional<std::string_view> BarePort(std::string_view text) {
  Scanner scan(text);
  if (scan.AtEnd()) return "";
  // "ib0" is a server's interface, and "ib1/3" a switch's.
  const bool prefixed = scan.Take("port") || scan.Take("swp") || scan.Take("p") ||
                        (text.find('/') != std::string_view::npos && scan.Take("ib"));
  const std::string_view rest = Trim(prefixed ? scan.rest() : text);
  if (rest.empty() || rest.find_first_not_of("0123456789/") != std::string_view::npos) {
    return std::nullopt;
  }
  return rest;
}

}  // namespace

std::string PlainDeviceName(std::string_view name) {
  std::string plain = Lower(name);
  absl::RemoveExtraAsciiWhitespace(&plain);
  if (plain.starts_with("mf0;")) plain.erase(0, 4);
  // A model is followed by the chip, or else is the last part of the name.
  if (const size_t colon = plain.rfind(':');
      colon != std::string::npos && colon != 0 && plain.find(' ', colon) == std::string::npos &&
      absl::ascii_isalpha(plain[colon + 1]) && !plain.substr(colon).starts_with(":mlx")) {
    plain.erase(colon, plain.find('/', colon) - colon);
  }
  if (plain.ends_with("/u1")) plain.erase(plain.size() - 3);
  return plain;
}

PortNames::PortNames(const Topology& topology) : topology_(topology) {
  for (NodeId id = 0; id < topology.nodes().size(); ++id) {
    const Node& node = topology.node(id);
    std::vector<std::string> names{PlainDeviceName(node.description)};
    if (topology.IsSwitch(id)) {
      // A plan names an XDR switch once, for all its planes.
      if (topology.port(node.first_port).plane != 0) {
        names.push_back(PlainDeviceName(SplitSwitchName(node.description).chassis));
      }
    } else if (const std::optional<AdapterName> adapter = ParseAdapterName(node.description)) {
      servers_[Lower(adapter->server)].push_back(id);
      names.push_back(PlainDeviceName(fmt::format("{} {}", adapter->server, adapter->device)));
    }
    names.erase(std::unique(names.begin(), names.end()), names.end());
    for (const std::string& name : names) {
      if (!name.empty()) nodes_[name].push_back(id);
    }
  }
}

const std::vector<NodeId>& PortNames::Named(const std::string& plain_name) const {
  static const std::vector<NodeId> kNobody;
  if (const auto found = nodes_.find(plain_name); found != nodes_.end()) return found->second;
  // "dgx017.example.org mlx5_0", "dgx017/mlx5_0" and "dgx017:mlx5_0".
  std::string spaced = plain_name;
  if (const size_t mark = spaced.find_first_of(" /:"); mark != std::string::npos)
    spaced[mark] = ' ';
  const std::optional<AdapterName> adapter = ParseAdapterName(spaced);
  if (!adapter) return kNobody;
  const auto found =
      nodes_.find(PlainDeviceName(fmt::format("{} {}", adapter->server, adapter->device)));
  return found == nodes_.end() ? kNobody : found->second;
}

bool PortNames::HasDevice(std::string_view name) const {
  const std::string plain = PlainDeviceName(name);
  return servers_.contains(plain) || !Named(plain).empty();
}

void PortNames::AddPorts(const std::vector<NodeId>& nodes, std::string_view port,
                         std::vector<PortId>& ports) const {
  for (const NodeId node : nodes) {
    const PortId named = topology_.PortNamed(node, port);
    if (named != kNone && topology_.port(named).number != 0) ports.push_back(named);
    if (topology_.IsSwitch(node)) continue;
    // An adapter that is named without a port, or whose ports are the planes of one.
    for (const Port& each : topology_.PortsOf(node)) {
      const PortId id = topology_.PortOf(node, each.number);
      const bool same_address =
          named != kNone && each.plane != 0 && each.lid == topology_.port(named).lid;
      if (id != named && each.cabled() && (port.empty() || same_address)) ports.push_back(id);
    }
  }
}

std::vector<PortId> PortNames::Find(const PlannedEnd& end) const {
  const std::string device = PlainDeviceName(end.device);
  std::string port = Lower(end.port);
  absl::RemoveExtraAsciiWhitespace(&port);
  std::vector<PortId> ports;
  Scanner blade(port);
  unsigned slot = 0;
  unsigned chip = 0;
  if (blade.Take("blade") && blade.Decimal(slot) && blade.Maybe("_") && blade.Take("port")) {
    // A director's leaf: "Blade 16_Port 2/20" is port 20 of chip L16/U2.
    if (Scanner two = blade; two.Decimal(chip) && two.Take("/")) {
      blade = two;
    } else {
      chip = 1;
    }
    AddPorts(Named(PlainDeviceName(fmt::format("{}/l{:02}/u{}", device, slot, chip))),
             Trim(blade.rest()), ports);
  } else if (const std::optional<std::string_view> bare = BarePort(port)) {
    std::vector<NodeId> nodes = Named(device);
    if (Guid guid{}; nodes.empty() && Scanner(device).PrefixedHex(guid)) {
      const PortId by_port = topology_.FindPort(guid);
      const NodeId node =
          by_port != kNone ? topology_.port(by_port).node : topology_.FindNode(guid);
      if (node != kNone) nodes = {node};
    }
    if (const auto server = servers_.find(device.substr(0, device.find('.')));
        nodes.empty() && server != servers_.end()) {
      nodes = server->second;
    }
    AddPorts(nodes, *bare, ports);
  } else {
    // The port is an adapter, with or without its server's name; or else a label, such as "sw1p1".
    const auto [adapter, number] = SplitAdapterPort(port);
    const std::string name(adapter);
    AddPorts(Named(name.starts_with(device + " ") ? name : device + " " + name), number, ports);
    Scanner label(end.port);
    label.Maybe("Port");
    if (ports.empty()) AddPorts(Named(device), Trim(label.rest()), ports);
    // UFM writes ibdiagnet's "Port B9D0F0/0/0/1", whose label other evidence lacks.
    if (ports.empty() && port.starts_with("port ")) AddPorts(Named(device), number, ports);
  }
  std::ranges::sort(ports);
  return ports;
}

}  // namespace ibverify
