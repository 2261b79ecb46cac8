// Turns what a dump, a generator or a live sweep says about nodes and cables,
// in any order, into a Topology.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "src/fabric/topology.h"

namespace ibverify {

// What is known of a node. Members left at their defaults say nothing.
struct NodeFacts {
  Guid guid{};
  NodeType type = NodeType::kCa;
  std::string_view description;
  PortNum port_count = 0;  // Grows to the highest port mentioned.
  uint16_t device_id = 0;
  Guid system_guid{};
};

// What some ports report until the SM gives them a LID. The builder takes it as kNoLid.
inline constexpr Lid kPermissiveLid{0xFFFF};

// What is known of one port. On a switch, `lid` and `lmc` are the switch's.
struct PortFacts {
  NodeFacts node;
  PortNum number = 0;
  Guid guid{};  // The node's GUID stands in where none is given.
  Lid lid = kNoLid;
  std::optional<uint8_t> lmc;
  LinkRate rate;
  PortState state = PortState::kUnknown;
  RateSet supported;
  RateSet enabled;
  std::string_view label;
  uint8_t plane = 0;  // Where no port states one, planes are found from the cabling.
};

// Never refuses: what cannot be true becomes a CablingDefect. What a node says
// of itself outranks what its peers say of it.
class TopologyBuilder {
 public:
  TopologyBuilder();
  TopologyBuilder(TopologyBuilder&&) noexcept;
  ~TopologyBuilder();

  // A port's own record, with or without a cable. Use port 0 for a switch itself.
  void AddPort(const PortFacts& port);
  // A port's own record, which says that its cable leads to `peer`.
  void AddCableEnd(const PortFacts& port, const PortFacts& peer);
  // Both ends at once, for sources that list each cable once.
  void AddCable(const PortFacts& a, const PortFacts& b);
  // `port` is the physical port that it is on.
  void AddVirtualPort(const PortFacts& port, Guid guid, Lid lid);

  // With those that nothing was said of, up to each node's count.
  size_t port_count() const;
  Topology Build() const;

 private:
  struct Claims;
  std::unique_ptr<Claims> claims_;
};

}  // namespace ibverify
