#include "verify/multicast/area.h"

#include "src/formats/multicast/group_dump.h"
#include "src/formats/multicast/mft_dump.h"
#include "src/formats/multicast/opensm_log.h"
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
  if (!groups.empty()) evidence.Attach(AssembleMembership(topology, groups));
}

}  // namespace

Area MulticastArea() {
  return {.formats = {McfdbsFormat(), IbrouteMulticastFormat(), SaDumpFormat(),
                      SaqueryGroupsFormat(), OpenSmLogFormat()},
          .assemble = AssembleMulticast,
          .requirements = {{"mcast.delivers", CheckMulticastDelivers},
                           {"mcast.loop-free", CheckMulticastLoopFree},
                           {"mcast.minimal-tree", CheckMinimalTree},
                           {"mcast.credit-loop-free", CheckMulticastCreditLoopFree},
                           {"snm.shared-mlid", CheckSharedMlid}}};
}

}  // namespace ibverify
