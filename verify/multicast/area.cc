#include "verify/multicast/area.h"

#include "src/formats/multicast/group_dump.h"
#include "src/formats/multicast/mft_dump.h"
#include "src/formats/multicast/opensm_log.h"
#include "verify/multicast/multicast_view.h"
#include "verify/multicast/requirements.h"

namespace ibverify {
namespace {

void AssembleMulticast(Documents& documents, Evidence& evidence) {
  const Topology* topology = evidence.fabric ? &evidence.fabric->topology : nullptr;
  const std::vector<MftDump> tables = documents.Take<MftDump>();
  if (topology != nullptr && !tables.empty()) {
    evidence.Attach(AssembleMulticastTables(*topology, tables));
  }
  const std::vector<GroupDump> groups = documents.Take<GroupDump>();
  if (groups.empty()) return;
  Membership membership = AssembleMembership(topology, groups);
  if (topology != nullptr && topology->plane_count() > 0) {
    membership.members_known = false;
    ExplainAbsence(kMulticastMembers, "which XDR planes a member uses is not known", evidence);
  }
  evidence.Attach(std::move(membership));
}

}  // namespace

constexpr EvidenceKind kMulticastTables{
    .missing = "needs a topology and multicast tables: opensm.mcfdbs or dump_fts -M output",
    .given =
        [](const Evidence& evidence) { return evidence.fabric && Has<MulticastTables>(evidence); },
    .asked_by =
        [](const Evidence& evidence) {
          if (evidence.fabric) return std::string();
          return NamedFile(evidence, {McfdbsFormat().name, IbrouteMulticastFormat().name});
        }};

constexpr EvidenceKind kMulticastGroups{
    .missing = "needs the groups: opensm-sa.dump or saquery -g output", .given = Has<Membership>};

constexpr EvidenceKind kMulticastMembers{
    .missing = kNeedsMembers, .given = [](const Evidence& evidence) {
      return Has<Membership>(evidence) && evidence.Find<Membership>()->members_known;
    }};

Area MulticastArea() {
  return {.formats = {McfdbsFormat(), IbrouteMulticastFormat(), SaDumpFormat(),
                      SaqueryGroupsFormat(), OpenSmLogFormat()},
          .assemble = AssembleMulticast,
          .requirements = {
              {"mcast.delivers", CheckMulticastDelivers, {kMulticastTables, kMulticastMembers}},
              {"mcast.loop-free", CheckMulticastLoopFree, {kMulticastTables}},
              {"mcast.minimal-tree", CheckMinimalTree, {kMulticastTables}},
              {"mcast.credit-loop-free", CheckMulticastCreditLoopFree, {kMulticastTables}},
              {"snm.shared-mlid", CheckSharedMlid, {kMulticastGroups}}}};
}

}  // namespace ibverify
