// Sorts hosts into kinds, so that all flows between the same two kinds take the same branches.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "verify/forwarding/forwarding.h"

namespace ibverify {

class HostKinds {
 public:
  // O(switches x hosts), plus O(ports) for each class of adaptive LIDs.
  HostKinds(const Fabric& fabric, std::span<const PortId> hosts);

  // Kinds are numbered from 0.
  uint32_t AsSource(PortId host) const { return sources_.by_port[host]; }
  uint32_t AsDestination(PortId host) const { return destinations_.by_port[host]; }
  // By kind: one host of it.
  std::span<const PortId> sources() const { return sources_.examples; }
  std::span<const PortId> destinations() const { return destinations_.examples; }

  const std::vector<Forwarding>& planes() const { return planes_; }
  // Whether a pair's SLs can change its branches. Each host is then a kind of its own.
  bool by_sl() const { return by_sl_; }
  // Where they cannot: an SL that stands for all, or none without path SLs.
  std::optional<unsigned> any_sl() const { return any_sl_; }

 private:
  struct Kinds {
    // Two hosts stay of one kind only if `label` gives them the same.
    template <class Label>
    void Split(std::span<const PortId> hosts, Label label);

    std::vector<uint32_t> by_port;
    std::vector<PortId> examples;
  };

  void Refine(const Forwarding& plane, std::span<const PortId> hosts);

  std::vector<Forwarding> planes_;
  bool by_sl_ = false;
  std::optional<unsigned> any_sl_;
  Kinds sources_;
  Kinds destinations_;
};

}  // namespace ibverify
