// The links between the levels of a tree, numbered so that a search reads few cache lines.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/routing/balanced/flows.h"

namespace ibverify::routing {

// Cable n, from 1, is link 2n upwards and link 2n + 1 downwards. The cables of a switch's
// uplinks are consecutive, so the first and last links that a flow could take are too.
enum class LinkId : uint32_t {};

inline constexpr LinkId kNoLink{0};
constexpr LinkId UpwardsOn(uint32_t cable) { return LinkId{2 * cable}; }
constexpr LinkId DownwardsOn(uint32_t cable) { return LinkId{2 * cable + 1}; }
constexpr uint32_t CableOf(LinkId link) { return Raw(link) / 2; }
constexpr bool Descends(LinkId link) { return Raw(link) % 2 != 0; }

using LinkPath = BasicPath<LinkId>;

class LinkTable {
 public:
  struct Switch {
    uint32_t first_cable = 0;  // Of its uplinks.
    uint32_t first_down = 0;
    uint32_t first_way = 0;
    uint32_t first_arrival = 0;
    PortId first_port = 0;
    uint8_t level = 0;
    uint8_t uplinks = 0;
    uint8_t downlinks = 0;
    bool one_way_down = true;  // No two of its downlinks lead into the same leaf or pod.
  };

  // O(cables) on a regular tree, and O(switches x switches) at worst.
  explicit LinkTable(const Flows& flows);

  // Links are from UpwardsOn(1) to below this.
  size_t size() const { return ports_.size(); }
  const Switch& operator[](NodeId at) const { return switches_[at]; }
  std::span<const LinkId> Downlinks(NodeId at) const {
    return std::span(down_).subspan(switches_[at].first_down, switches_[at].downlinks);
  }

  // The port must lead to a switch of another level.
  LinkId LinkOf(PortId port) const { return links_[port]; }
  LinkId LinkOf(NodeId at, PortNum number) const {
    return links_[switches_[at].first_port + number];
  }
  PortId PortOf(LinkId link) const { return ports_[Raw(link)]; }
  PortNum NumberOf(LinkId link) const { return numbers_[Raw(link)]; }

  // The link towards `to` of a switch that is above it, and has one way down.
  LinkId WayDown(NodeId at, NodeId to) const {
    return ways_down_[switches_[at].first_way + branches_[to][switches_[at].level]];
  }

  // The plane at a cable's upper end, among those that the level of its lower end leads to.
  uint16_t PlaneOf(uint32_t cable) const { return planes_[cable]; }
  // By the plane of a flow's first cable: a link from there into `to`, or kNoLink. There
  // is none unless both switches are of one level. Both must have hosts.
  const LinkId* Arrivals(NodeId from, NodeId to) const {
    const bool level = switches_[from].level == switches_[to].level;
    return &arrivals_[level ? switches_[to].first_arrival : 0];
  }
  // Whether any switch has several such links from one plane; and the next of them, or kNoLink.
  bool has_twins() const { return has_twins_; }
  LinkId Twin(LinkId arrival) const { return twins_[CableOf(arrival)]; }

 private:
  void FindWaysDown(const Tree& tree, int level);
  void FindArrivals(const Flows& flows);

  std::vector<Switch> switches_;
  std::vector<LinkId> down_;
  std::vector<LinkId> links_;
  std::vector<PortId> ports_;
  std::vector<PortNum> numbers_;
  // By switch and a level above it: which of the blocks that the level joins it is in.
  std::vector<std::array<uint16_t, kMaxHeight + 1>> branches_;
  std::vector<LinkId> ways_down_;
  std::vector<uint16_t> planes_;
  std::vector<LinkId> arrivals_;
  std::vector<LinkId> twins_;
  bool has_twins_ = false;
};

}  // namespace ibverify::routing
