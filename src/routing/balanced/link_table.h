// The links between the levels of a tree, numbered so that a search reads few cache lines.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/routing/balanced/flows.h"

namespace ibverify::routing {

// Cable n is link 2n upwards and link 2n + 1 downwards. The cables of a switch's
// uplinks are consecutive, so the first and last links that a flow could take are too.
enum class LinkId : uint32_t {};

constexpr LinkId UpwardsOn(uint32_t cable) { return LinkId{2 * cable}; }
constexpr LinkId DownwardsOn(uint32_t cable) { return LinkId{2 * cable + 1}; }
constexpr uint32_t CableOf(LinkId link) { return Raw(link) / 2; }

using LinkPath = BasicPath<LinkId>;

class LinkTable {
 public:
  struct Switch {
    uint32_t first_cable = 0;  // Of its uplinks.
    uint32_t first_down = 0;
    PortId first_port = 0;
    uint8_t uplinks = 0;
    uint8_t downlinks = 0;
    bool one_way_down = true;  // It has no choice of port towards any host below it.
  };

  // O(switches x sources).
  explicit LinkTable(const Flows& flows);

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
  // The plane of the switch at a cable's upper end.
  uint16_t PlaneOf(uint32_t cable) const { return planes_[cable]; }

  // The reach of every switch towards one that has hosts.
  const Reach* Towards(NodeId to) const { return reach_[row_of_[to]].data(); }
  // Whether a switch is above `to`, and has one way down to it.
  bool IsForced(NodeId at, NodeId to) const {
    return switches_[at].one_way_down && !Climbs(Towards(to)[at]);
  }

 private:
  std::vector<Switch> switches_;
  std::vector<LinkId> down_;
  std::vector<LinkId> links_;
  std::vector<PortId> ports_;
  std::vector<PortNum> numbers_;
  std::vector<uint16_t> planes_;
  std::vector<uint32_t> row_of_;
  ByteRows reach_;
};

}  // namespace ibverify::routing
