#include "src/formats/unicast/infer_lmc.h"

#include <algorithm>

namespace ibverify {
namespace {

class Inference {
 public:
  Inference(const Topology& topology, std::span<const std::vector<PortNum>> rows)
      : topology_(topology), rows_(rows) {}

  uint8_t SharedLmc(std::span<const PortId> ports) const {
    unsigned room = kMaxLmc;
    for (const PortId port : ports) {
      while (room > 0 && !HasRoom(port, room)) --room;
    }
    for (unsigned lmc = room; lmc > 0; --lmc) {
      if (std::ranges::any_of(ports, [&](PortId port) { return UsesUpperHalf(port, lmc); })) {
        return lmc;
      }
    }
    return 0;
  }

 private:
  bool HasRoom(PortId port, unsigned lmc) const {
    const Lid base = topology_.port(port).lid;
    if (Raw(base) % (1U << lmc) != 0) return false;
    for (unsigned offset = 1; offset < 1U << lmc; ++offset) {
      if (topology_.PortAt(base + offset) != kNone) return false;
    }
    return true;
  }

  bool UsesUpperHalf(PortId id, unsigned lmc) const {
    const Port& port = topology_.port(id);
    const Port& last_exit = port.cabled() ? topology_.port(port.peer) : port;
    if (!topology_.IsSwitch(last_exit.node)) return false;
    const std::vector<PortNum>& row = rows_[last_exit.node];
    const size_t end = std::min<size_t>(Raw(port.lid) + (1U << lmc), row.size());
    for (size_t lid = Raw(port.lid) + (1U << lmc) / 2; lid < end; ++lid) {
      if (row[lid] == last_exit.number) return true;
    }
    return false;
  }

  const Topology& topology_;
  std::span<const std::vector<PortNum>> rows_;
};

}  // namespace

Topology WithInferredLmc(const Topology& topology, std::span<const std::vector<PortNum>> rows) {
  const auto is_open = [](const Port& port) { return port.lid != kNoLid && !port.lmc_known; };
  std::vector<PortId> hosts;
  for (const PortId host : topology.hosts()) {
    if (is_open(topology.port(host))) hosts.push_back(host);
  }
  const Inference inference(topology, rows);
  const uint8_t host_lmc = inference.SharedLmc(hosts);
  return topology.Edited([&](std::span<Node> nodes, std::span<Port> ports) {
    for (PortId id = 0; id < ports.size(); ++id) {
      Port& port = ports[id];
      if (!is_open(port)) continue;
      const bool is_host = !topology.IsSwitch(port.node) && !nodes[port.node].aggregation;
      port.lmc = is_host ? host_lmc : inference.SharedLmc({&id, 1});
      port.lmc_known = true;
    }
  });
}

}  // namespace ibverify
