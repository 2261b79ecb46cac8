// Tells OpenSM's known faults from new ones, by the circumstances in which each shows. The names
// are sections of docs/opensm-faults.md, and findings in hw_tests/subnet/opensm-baseline.toml.
#pragma once

#include <map>
#include <set>
#include <string>

#include "hw_tests/scenarios/engine_promises.h"
#include "src/fabric/multicast/mgid.h"
#include "src/fabric/multicast/multicast_tables.h"
#include "verify/evidence/evidence.h"
#include "verify/evidence/result.h"

namespace ibverify::scenarios {

inline constexpr char kMftResend[] = "mft-resend";
inline constexpr char kFtreeCablingOrder[] = "ftree-cabling-order";
inline constexpr char kMovedSmPort[] = "moved-sm-port";
inline constexpr char kSlToVlBeforeVls[] = "sl-to-vl-before-vls";
inline constexpr char kStaleMftBlocks[] = "stale-mft-blocks";
inline constexpr char kBothPKeysHideGroups[] = "both-pkeys-hide-groups";
inline constexpr char kPartialLeaveDropsMember[] = "partial-leave-drops-member";
inline constexpr char kEmptiedGroupKeepsTree[] = "emptied-group-keeps-tree";
inline constexpr char kLooseSolicitedNodeSignature[] = "loose-solicited-node-signature";

// Whether OpenSM takes both for solicited-node groups of one class, though they need not be.
bool PassesForSolicitedNode(Mgid a, Mgid b);

// The MFT bits that kEmptiedGroupKeepsTree explains: those that an MLID had just before its group
// was emptied, and no others.
class KeptTrees {
 public:
  // `emptied` is GroupModel::emptied_mlids() after a step, and `before` the state before it.
  void Update(const std::set<Mlid>& emptied, const Evidence& before);
  MulticastTables Without(MulticastTables tables, const Topology& topology) const;

 private:
  std::map<Mlid, std::vector<std::pair<Guid, PortNum>>> bits_;
};

// Gives each finding of a checker the name of the known fault that explains it. Any other gets the
// engine's name, which does not change as a case shrinks.
void NameFindings(const Routing& routing, Result& result);

}  // namespace ibverify::scenarios
