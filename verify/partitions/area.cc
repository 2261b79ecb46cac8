#include "verify/partitions/area.h"

#include "src/fabric/input_error.h"
#include "src/formats/partitions/pkey_file.h"

namespace ibverify {
namespace {

bool HasConfig(const Evidence& evidence) {
  const auto* policy = evidence.Find<PartitionPolicy>();
  return policy != nullptr && policy->config;
}

constexpr EvidenceKind kPartitionConfig{
    "no --partitions file was given", HasConfig, [](const Evidence& evidence) {
      return std::string(HasConfig(evidence) ? "--partitions" : "");
    }};

void AttachTables(std::vector<PKeyTables> all, Evidence& evidence) {
  if (all.empty()) return;
  for (const PKeyTables& other : all) {
    if (other.ports == all.front().ports) continue;
    throw InputError(other.file, fmt::format("its P_Key tables differ from those in {}; these are "
                                             "not of one fabric at one time",
                                             all.front().file));
  }
  evidence.Attach(std::move(all.front()));
}

}  // namespace

constinit const EvidenceKind kPKeyTables{
    "no P_Key tables were given: use --live, a snapshot or ibdiagnet's db_csv", Has<PKeyTables>,
    [](const Evidence& evidence) {
      const auto* policy = evidence.Find<PartitionPolicy>();
      return std::string(policy != nullptr && policy->enforcement ? "--part-enforce" : "");
    }};

Area PartitionArea(const PartitionPolicy& policy) {
  return {
      .formats = {PKeyFileFormat()},
      .assemble =
          [policy](Documents& documents, Evidence& evidence) {
            AttachTables(documents.Take<PKeyTables>(), evidence);
            evidence.Attach(policy);
          },
      .requirements = {{"partition.as-configured",
                        CheckPartitionsAsConfigured,
                        {kPartitionConfig, kTopology, kPKeyTables}},
                       {"partition.enforced", CheckPartitionsEnforced, {kTopology, kPKeyTables}}}};
}

}  // namespace ibverify
