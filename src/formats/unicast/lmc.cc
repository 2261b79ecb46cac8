#include "src/formats/unicast/lmc.h"

#include <algorithm>

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

// With fewer hosts, their LIDs may be evenly spaced by chance.
constexpr size_t kHostsToShowSpacing = 8;

bool HasRoom(const Topology& topology, PortId port, unsigned lmc) {
  const Lid base = topology.port(port).lid;
  if (Raw(base) % (1U << lmc) != 0) return false;
  for (unsigned offset = 1; offset < 1U << lmc; ++offset) {
    const PortId owner = topology.PortAt(base + offset);
    if (owner != kNone && topology.port(owner).lid != base) return false;
  }
  return true;
}

class Inference {
 public:
  Inference(const Topology& topology, std::span<const std::vector<PortNum>> rows, Lid listed_top)
      : topology_(topology), rows_(rows), listed_top_(listed_top) {}

  unsigned Room(std::span<const PortId> ports) const {
    unsigned room = kMaxLmc;
    for (const PortId port : ports) {
      while (room > 0 && !HasRoom(topology_, port, room)) --room;
    }
    return room;
  }

  uint8_t SharedLmc(std::span<const PortId> ports) const {
    for (unsigned lmc = Room(ports); lmc > 0; --lmc) {
      const auto shows_it = [&](PortId port) {
        return UsesUpperHalf(port, lmc) ||
               (ports.size() >= kHostsToShowSpacing &&
                topology_.port(port).lid + ((1U << lmc) - 1) == listed_top_);
      };
      if (std::ranges::any_of(ports, shows_it)) return lmc;
    }
    return 0;
  }

 private:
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
  Lid listed_top_;
};

}  // namespace

Topology WithGivenLmc(const Topology& topology, unsigned lmc) {
  return topology.Edited([&](std::span<Node>, std::span<Port> ports) {
    for (const PortId host : topology.hosts()) {
      Port& port = ports[host];
      if (port.lid == kNoLid) continue;
      if (port.lmc_known && port.lmc != lmc) {
        throw InputError(fmt::format("--lmc is {}, but the evidence gives {} an LMC of {}", lmc,
                                     topology.PortName(host), port.lmc));
      }
      if (!port.lmc_known && !HasRoom(topology, host, lmc)) {
        throw InputError(fmt::format(
            "--lmc {} does not fit the LIDs that the topology has: {} starts no free range of {}",
            lmc, topology.LidName(port.lid), 1U << lmc));
      }
      port.lmc = lmc;
      port.lmc_known = true;
    }
  });
}

Topology WithInferredLmc(const Topology& topology, std::span<const std::vector<PortNum>> rows,
                         Lid listed_top) {
  const auto is_open = [](const Port& port) { return port.lid != kNoLid && !port.lmc_known; };
  std::vector<PortId> hosts;
  for (const PortId host : topology.hosts()) {
    if (is_open(topology.port(host))) hosts.push_back(host);
  }
  const Inference inference(topology, rows, listed_top);
  const uint8_t host_lmc = inference.SharedLmc(hosts);
  const bool in_doubt = hosts.size() >= kHostsToShowSpacing && inference.Room(hosts) > host_lmc;
  return topology.Edited([&](std::span<Node> nodes, std::span<Port> ports) {
    for (PortId id = 0; id < ports.size(); ++id) {
      Port& port = ports[id];
      if (!is_open(port)) continue;
      const bool is_host = !topology.IsSwitch(port.node) && !nodes[port.node].aggregation;
      port.lmc = is_host ? host_lmc : inference.SharedLmc({&id, 1});
      port.lmc_known = !(is_host && in_doubt);
    }
  });
}

bool LmcIsInDoubt(const Topology& topology) {
  size_t spaced = 0;
  for (const PortId host : topology.hosts()) {
    const Port& port = topology.port(host);
    if (port.lid == kNoLid) continue;
    if (port.lmc_known || port.lmc == kMaxLmc || !HasRoom(topology, host, port.lmc + 1))
      return false;
    ++spaced;
  }
  return spaced >= kHostsToShowSpacing;
}

}  // namespace ibverify
