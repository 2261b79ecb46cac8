// Under adaptive routing, the LIDs of one leaf mostly have the same next hops at every other
// switch. Following their branches once, rather than once each, makes up for there being so many.
#pragma once

#include <span>
#include <vector>

#include "verify/forwarding/branch_graph.h"
#include "verify/forwarding/forwarding.h"

namespace ibverify {

struct DestinationClasses {
  // Sorts the destinations out, in O(switches x destinations) and in parallel. Where SLs matter,
  // or a switch has several private tables, each destination is a class of its own.
  // `ignore_sls` says that the caller knows them to change no branch.
  DestinationClasses(const Forwarding& forwarding, std::vector<Destination> destinations,
                     bool ignore_sls = false);

  // Those with one port at every switch, or without a LID, in the order given.
  std::vector<Destination> static_routes;
  // The others. The members of a class are of one kind and on one switch, which delivers each.
  // Every other switch with a link allows them all the same ports, though the static one may
  // differ.
  std::vector<std::vector<Destination>> adaptive;
};

// Whether what `graph` has found so far for `explored` also holds for `other`, a member of the
// same class. O(1) unless packets can turn back.
bool HasSameBranches(const Forwarding& forwarding, const BranchGraph& graph,
                     const Destination& explored, const Destination& other);

}  // namespace ibverify
