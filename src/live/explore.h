// Walks a running fabric by directed route, and collects what its nodes say of themselves.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/formats/health/health.h"
#include "src/live/attributes.h"
#include "src/live/m_keys.h"
#include "src/live/mad_port.h"

namespace ibverify {

// A port of a node in Exploration::nodes.
struct FoundEnd {
  size_t node = 0;
  PortNum port = 0;

  bool operator==(const FoundEnd&) const = default;
};

struct FoundPort {
  Guid guid{};
  std::optional<SmpTarget> target;  // Of port 0 of a switch, and of each end port that was reached.
  std::optional<PortInfo> info;
  bool fdr10 = false;
  std::optional<FoundEnd> peer;  // Always mutual.
};

struct FoundNode {
  NodeInfo info;
  std::string description;
  std::optional<SwitchInfo> switch_info;
  std::vector<FoundPort> ports;  // By number.

  bool is_switch() const { return info.type == NodeType::kSwitch; }
  // The port whose agent speaks for that port.
  const FoundPort& AgentOf(PortNum port) const { return ports[is_switch() ? 0 : port]; }
};

struct Exploration {
  std::vector<FoundNode> nodes;
  FoundEnd local;
  std::vector<Silence> silences;  // Some more than once.
};

// Whether vendor attributes mean on this node what they mean on NVIDIA's.
bool HasNvidiaAttributes(const NodeInfo& node);

// Goes breadth first, so every route is a shortest one. Takes a few SMPs for each port.
// Throws InputError if the local port does not answer.
Exploration Explore(MadPort& port, const MKeys& keys);

}  // namespace ibverify
