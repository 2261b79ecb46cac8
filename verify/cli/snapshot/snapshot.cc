#include "src/live/snapshot.h"

#include <ostream>

#include "verify/cli/snapshot/live.h"
#include "verify/evidence/result.h"
#include "verify/report/printable.h"

namespace ibverify {
namespace {

int Run(const Arguments& arguments, Console& console) {
  const std::string folder = *arguments.Text("--output");
  ClaimSnapshot(folder, console.outputs);
  const LiveState state = ReadLive(Purpose::kSnapshot, arguments, console);
  WriteSnapshot(state, folder, console.outputs);
  const Topology& topology = state.fabric.topology;
  console.out << fmt::format("saved {}, {} and {} to {}\n",
                             Count(topology.switch_count(), "switch", "switches"),
                             Count(topology.ca_port_count(), "CA port"),
                             Count(topology.cable_count(), "link"), Printable(folder));
  if (const size_t silent = state.record.silences.size()) {
    console.err << fmt::format(
        "ibverify: {} in the fabric did not answer; `ibverify check` names them\n",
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
