// A subnet manager's multicast half: from joins and leaves to the MADs to send.
#pragma once

#include <vector>

#include "src/multicast/group_registry.h"
#include "src/multicast/mft_distributor.h"
#include "src/multicast/tree_builder.h"

namespace ibverify {

class MulticastManager {
 public:
  struct Options {
    PortId sm = kNone;  // Where directed routes start. By default the first host.
    std::vector<unsigned> mlid_capacities;  // By switch. Empty means room for every MLID.
    bool consolidate = true;
    MftDistributor::Options distribution;
  };

  // Hands out only the MLIDs that every switch can hold. Throws as PlanSpanningTrees() does.
  MulticastManager(const Topology& topology, const UnicastTables& unicast, const Options& options);
  MulticastManager(const MulticastManager&) = delete;
  MulticastManager& operator=(const MulticastManager&) = delete;

  GroupRegistry& groups() { return groups_; }
  MftDistributor& distributor() { return distributor_; }

  // After cables failed or came back; NodeIds and PortIds must mean what they
  // did. A switch that gains a cable may have rebooted unseen, so it is reset.
  void Recable(const Topology& topology, const UnicastTables& unicast);

 private:
  void FindRoutes();

  PortId sm_;
  MftDistributor distributor_;
  TreeBuilder trees_;
  GroupRegistry groups_;
};

}  // namespace ibverify
