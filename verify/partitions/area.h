// Partitions: the P_Keys that ports hold, and their enforcement by switches.
#pragma once

#include <optional>

#include "src/formats/partitions/partition_config.h"
#include "verify/evidence/area.h"

namespace ibverify {

// What the SM was told. Attached to Evidence, beside PKeyTables.
struct PartitionPolicy {
  std::optional<PartitionConfig> config;
  // OpenSM's part_enforce. Where it is not known, both directions are expected.
  std::optional<Enforcement> enforcement;
  // OpenSM's allow_both_pkeys. Where it is not known, a port that is listed as `both`
  // may hold the full P_Key alone or with the limited one.
  std::optional<bool> allow_both_pkeys;
};

Area PartitionArea(const PartitionPolicy& policy = {});

extern const EvidenceKind kPKeyTables;

// Applies the rules to the ports in order, and compares. O(rules that name one port +
// ports x rules that name many).
Result CheckPartitionsAsConfigured(const Subject& subject);
// Compares each host's table with that of the switch port that it is cabled to. O(P_Keys).
Result CheckPartitionsEnforced(const Subject& subject);

}  // namespace ibverify
