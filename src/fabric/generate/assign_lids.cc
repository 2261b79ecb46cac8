#include "src/fabric/generate/assign_lids.h"

#include <algorithm>
#include <array>

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

class LidPool {
 public:
  explicit LidPool(const Topology& topology) : used_(Raw(kMaxUnicastLid) + 1) {
    for (unsigned lid = 0; lid < used_.size(); ++lid) {
      used_[lid] = lid == 0 || topology.PortAt(static_cast<Lid>(lid)) != kNone;
    }
  }

  // kNoLid when no such range is left.
  Lid Take(unsigned lmc) {
    const unsigned size = 1U << lmc;
    for (unsigned& base = search_from_[lmc]; base + size <= used_.size(); base += size) {
      const auto first = used_.begin() + base;
      if (std::count(first, first + size, true) > 0) continue;
      std::fill_n(first, size, true);
      return static_cast<Lid>(base);
    }
    return kNoLid;
  }

 private:
  std::vector<bool> used_;
  std::array<unsigned, kMaxLmc + 1> search_from_{};
};

}  // namespace

Topology AssignLids(const Topology& topology, unsigned lmc) {
  if (lmc > kMaxLmc) throw InputError(fmt::format("the LMC is at most {}", kMaxLmc));
  std::vector<std::pair<Guid, PortId>> waiting;
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    const Port& port = topology.port(id);
    if (topology.IsAddressable(id) && port.lid == kNoLid) waiting.emplace_back(port.guid, id);
  }
  if (waiting.empty()) return topology;
  std::ranges::sort(waiting);
  LidPool pool(topology);
  return topology.Edited([&](std::span<Node>, std::span<Port> ports) {
    for (const auto& [guid, id] : waiting) {
      Port& port = ports[id];
      port.lmc = topology.IsSwitch(port.node) ? 0 : lmc;
      port.lmc_known = true;
      port.lid = pool.Take(port.lmc);
      if (port.lid == kNoLid) {
        throw InputError(fmt::format("with LMC {}, the subnet's {} LIDs run out at {}", lmc,
                                     kMaxUnicastLid, topology.PortName(id)));
      }
    }
  });
}

Topology InheritLids(const Topology& topology, const Topology& earlier) {
  return topology.Edited([&](std::span<Node>, std::span<Port> ports) {
    for (PortId id = 0; id < ports.size(); ++id) {
      Port& port = ports[id];
      const PortId same = topology.IsAddressable(id) ? earlier.FindPort(port.guid) : kNone;
      if (same == kNone || (port.lid != kNoLid && port.lmc_known)) continue;
      const Port& was = earlier.port(same);
      bool free = port.lid == kNoLid || port.lid == was.lid;
      for (unsigned offset = 0; offset < was.lid_count(); ++offset) {
        const PortId owner = topology.PortAt(was.lid + offset);
        free &= owner == kNone || owner == id;
      }
      if (!free) continue;
      port.lid = was.lid;
      port.lmc = was.lmc;
      port.lmc_known = was.lmc_known;
    }
  });
}

}  // namespace ibverify
