// The router as one of OpenSM's routing engines.
#pragma once

#include <optional>
#include <set>

#include "src/fabric/fabric.h"
#include "src/multicast/tree_builder.h"
#include "src/routing/opensm/opensm_api.h"

namespace ibverify::opensm {

inline constexpr char kEngineName[] = "ibverify";

// OpenSM calls it with the subnet's lock held.
class RoutingEngine {
 public:
  explicit RoutingEngine(osm_opensm_t& opensm) : opensm_(opensm) {}

  // Routes the subnet, starting from the tables of the last call. Changes nothing in
  // OpenSM. Throws InputError if the fabric is no tree, and then forgets those tables.
  void RouteSubnet();
  // Gives the tables to OpenSM to send. O(switches x LIDs).
  void FillTables() const;
  // Sets the bits of one MLID's tree, which forms no credit loop with the routes between hosts.
  void BuildTree(osm_mgrp_box_t& groups);

  osm_opensm_t& opensm() const { return opensm_; }

 private:
  void WriteHostOrder() const;
  osm_switch_t& SwitchOf(NodeId at) const;

  osm_opensm_t& opensm_;
  std::optional<Fabric> routed_;
  std::optional<TreeBuilder> trees_;  // For `routed_`; planned when the first group needs it.
  std::set<MftBit> bits_;             // Of the tree in hand.
};

}  // namespace ibverify::opensm
