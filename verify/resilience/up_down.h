// Which hosts of a tree have a path that climbs and then descends. Only such paths are used by the
// routing engines that keep a tree free of credit loops.
#pragma once

#include <boost/dynamic_bitset.hpp>
#include <vector>

#include "verify/forwarding/levels.h"
#include "verify/resilience/loss.h"

namespace ibverify {

// Host ports that lose their up/down paths to and from some others.
struct LostPaths {
  PortId place;        // Port 0 of the hosts' switch, or the one host port whose cable is lost.
  NodeId far_example;  // A switch with some of the others.
  uint64_t far_hosts = 0;
  uint64_t pairs = 0;  // Ordered pairs of host ports. No pair is in two LostPaths.
};

// The levels stay those of the whole fabric, as they do for an SM that is given its roots.
class UpDownReach {
 public:
  // O(links x switches with hosts / 64). The arguments must outlive this.
  UpDownReach(const SwitchGraph& graph, const Levels& levels);

  // Ordered pairs of host ports that have a path before any loss.
  uint64_t pairs() const;

  // False if a detour shows that this loss alone costs no pair its path, those on a lost switch
  // aside. In a sound tree they take a few bit-set operations: in all for a cable, and for each
  // switch with hosts under a switch.
  bool MayNeedCable(PortId end) const;
  bool MayNeedSwitch(NodeId at) const;

  // The pairs that have a path now and none afterwards, other than those with an end on a lost
  // switch. Costs as much as the constructor.
  std::vector<LostPaths> LostBy(const LostPorts& lost) const;

 private:
  using Bits = boost::dynamic_bitset<uint64_t>;  // Of `with_hosts_`.
  // By switch: the switches with hosts that it has a path to.
  struct Reach {
    std::vector<Bits> down;     // Without climbing. A switch reaches itself.
    std::vector<Bits> up_down;  // Climbing first, if need be.
  };

  Reach ReachWithout(const LostPorts& lost) const;
  bool Climbs(NodeId from, NodeId to) const { return levels_.Of(to) > levels_.Of(from); }

  const SwitchGraph& graph_;
  const Levels& levels_;
  std::vector<NodeId> lowest_first_;
  std::vector<std::vector<NodeId>> by_level_;
  std::vector<NodeId> with_hosts_;
  Reach whole_;
};

}  // namespace ibverify
