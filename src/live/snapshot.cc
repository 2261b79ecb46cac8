#include "src/live/snapshot.h"

#include "src/formats/health/formats.h"
#include "src/formats/multicast/group_dump.h"
#include "src/formats/multicast/mft_dump.h"
#include "src/formats/partitions/pkey_file.h"
#include "src/formats/snapshot/service_level_files.h"
#include "src/formats/write/ibnetdiscover.h"
#include "src/formats/write/opensm_dumps.h"

namespace ibverify {
namespace {

namespace fs = std::filesystem;

struct SnapshotFile {
  std::string_view name;
  bool present;
  std::function<void(const TextSink&)> write;
};

// The topology takes two files, as one lacks the links' states and the other the LMC.
std::vector<SnapshotFile> FilesOf(const LiveState& state) {
  const Fabric& fabric = state.fabric;
  const Topology& topology = fabric.topology;
  return {
      {"ibnetdiscover.txt", true, [&](auto& sink) { sink(IbnetdiscoverText(topology)); }},
      {"opensm-subnet.lst", true, [&](auto& sink) { WriteSubnetLst(topology, sink); }},
      {"opensm.fdbs", fabric.unicast && topology.switch_count() != 0,
       [&](auto& sink) { WriteFdbs(topology, *fabric.unicast, sink); }},
      {"path-sl.txt", fabric.path_sls.has_value(),
       [&](auto& sink) { WritePathSls(topology, *fabric.path_sls, sink); }},
      {"opensm-sl2vl.dump", fabric.sl2vl.has_value(),
       [&](auto& sink) { WriteSl2Vl(topology, *fabric.sl2vl, sink); }},
      {"opensm.mcfdbs", state.multicast.has_value(),
       [&](auto& sink) { sink(FormatMcfdbs(topology, *state.multicast)); }},
      {"opensm-sa.dump", state.membership.has_value(),
       [&](auto& sink) { sink(FormatSaDump(topology, *state.membership)); }},
      {kPKeyFileName, state.pkeys.has_value(),
       [&](auto& sink) { sink(FormatPKeyFile(*state.pkeys)); }},
      {kSweepDetailsFileName, true,
       [&](auto& sink) { sink(FormatSweepDetails(state.details, state.adaptive)); }},
      {kSweepFileName, true,
       [&](auto& sink) { sink(FormatSweep(state.record, state.sms, state.readings)); }},
  };
}

}  // namespace

void ClaimSnapshot(const fs::path& folder, Outputs& outputs) {
  const Replacing replacing = AsDump(fs::exists(folder / kSweepFileName), /*renews=*/false);
  const LiveState nothing;
  for (const SnapshotFile& file : FilesOf(nothing)) outputs.Claim(folder / file.name, replacing);
}

void WriteSnapshot(const LiveState& state, const fs::path& folder, Outputs& outputs) {
  for (const SnapshotFile& file : FilesOf(state)) {
    if (file.present) file.write(outputs.Open(folder / file.name));
  }
}

}  // namespace ibverify
