#include <filesystem>
#include <ostream>

#include "src/formats/health/formats.h"
#include "src/formats/multicast/group_dump.h"
#include "src/formats/multicast/mft_dump.h"
#include "src/formats/write/ibnetdiscover.h"
#include "src/formats/write/opensm_dumps.h"
#include "verify/cli/snapshot/live.h"
#include "verify/cli/snapshot/service_level_files.h"
#include "verify/evidence/result.h"
#include "verify/report/printable.h"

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
      {kSweepFileName, true,
       [&](auto& sink) { sink(FormatSweep(state.record, state.sms, state.readings)); }},
  };
}

// An earlier snapshot may be replaced, but not files of the same names from elsewhere.
void ClaimFiles(const fs::path& folder, Outputs& outputs) {
  const Replacing replacing = AsDump(fs::exists(folder / kSweepFileName), /*renews=*/false);
  const LiveState nothing;
  for (const SnapshotFile& file : FilesOf(nothing)) outputs.Claim(folder / file.name, replacing);
}

int Run(const Arguments& arguments, Console& console) {
  const std::string folder = *arguments.Text("--output");
  ClaimFiles(folder, console.outputs);
  const LiveState state = ReadLive(Purpose::kSnapshot, arguments, console);
  for (const SnapshotFile& file : FilesOf(state)) {
    if (file.present) file.write(console.outputs.Open(fs::path(folder) / file.name));
  }
  const Topology& topology = state.fabric.topology;
  console.out << fmt::format("saved {}, {} and {} to {}\n",
                             Count(topology.switch_count(), "switch", "switches"),
                             Count(topology.ca_port_count(), "CA port"),
                             Count(topology.cable_count(), "link"), Printable(folder));
  if (const size_t silent = state.record.silences.size()) {
    console.err << fmt::format("ibverify: {} did not answer; `ibverify check` names them\n",
                               Count(silent, "place"));
  }
  for (const std::string& note : state.record.notes) console.err << "ibverify: " << note << '\n';
  return kExitHolds;
}

}  // namespace

Command SnapshotCommand() {
  std::vector<Option> options = LiveOptions();
  options.insert(options.begin(), {.name = "--output",
                                   .value = "DIR",
                                   .help = "The folder to save it in",
                                   .short_name = "-o",
                                   .required = true,
                                   .writes = Writes::kFolder});
  return {.name = "snapshot",
          .summary = "Save the fabric that this host is on as evidence; changes nothing in it",
          .options = options,
          .run = Run};
}

}  // namespace ibverify
