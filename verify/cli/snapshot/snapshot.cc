#include <filesystem>
#include <list>
#include <ostream>

#include "src/fabric/input_error.h"
#include "src/formats/health/formats.h"
#include "src/formats/input/output_file.h"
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
void RefuseOthersFiles(const fs::path& folder) {
  if (fs::exists(folder / kSweepFileName)) return;
  const LiveState nothing;
  for (const SnapshotFile& file : FilesOf(nothing)) {
    if (!fs::exists(folder / file.name)) continue;
    throw InputError((folder / file.name).string(),
                     "this is not of an earlier snapshot, and would be lost; give another folder");
  }
}

// Replaces nothing until all is written.
void Save(const LiveState& state, const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError(folder.string(), "cannot create the folder: " + error.message());
  const std::vector<SnapshotFile> files = FilesOf(state);
  std::list<OutputFile> outputs;
  for (const SnapshotFile& file : files) {
    if (!file.present) continue;
    OutputFile& output = outputs.emplace_back(folder / file.name);
    file.write([&](std::string_view text) { output.Write(text); });
  }
  for (const SnapshotFile& file : files) {
    if (!file.present) fs::remove(folder / file.name);
  }
  for (OutputFile& output : outputs) output.Commit();
}

int Run(const Arguments& arguments, Console& console) {
  const std::string folder = *arguments.Text("--output");
  RefuseOthersFiles(folder);
  const LiveState state = ReadLive(Purpose::kSnapshot, arguments, console);
  Save(state, folder);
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
                                   .required = true});
  return {.name = "snapshot",
          .summary = "Save the fabric that this host is on as evidence; changes nothing in it",
          .options = options,
          .run = Run};
}

}  // namespace ibverify
