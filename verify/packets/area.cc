#include "verify/packets/area.h"

#include <algorithm>

#include "src/fabric/input_error.h"
#include "src/formats/capture/frame_reader.h"
#include "verify/packets/check_capture.h"
#include "verify/packets/results.h"

namespace ibverify {
namespace {

void Read(LineReader& lines, Documents& documents) {
  documents.Add(packets::CheckCapture(lines.input()));
}

void Assemble(Documents& documents, const Arguments&, Evidence& evidence) {
  packets::Captures captures{documents.Take<packets::Tally>()};
  const std::vector<packets::Tally>& tallies = captures.tallies;
  if (tallies.empty()) return;
  const auto is_barren = [](const packets::Tally& tally) { return tally.traffic.packets == 0; };
  const bool nothing_else =
      std::ranges::count_if(evidence.sources, &SourceFile::used) == std::ssize(tallies);
  if (nothing_else && std::ranges::all_of(tallies, is_barren)) {
    throw InputError(tallies.front().file, Judge(captures, packets::kLength).reason);
  }
  evidence.Attach(std::move(captures));
}

template <packets::Rule kRule>
Result Check(const Subject& subject) {
  const auto* captures = subject.evidence.Find<packets::Captures>();
  return captures != nullptr ? Judge(*captures, kRule) : Skipped("no packet capture");
}

}  // namespace

Area PacketArea() {
  return {.formats = {{.name = "packet capture",
                       .starts = capture::StartsCapture,
                       .read = Read,
                       .binary = true,
                       .file_names = {"*.pcap", "*.pcapng"},
                       .bulky = true}},
          .assemble = Assemble,
          .requirements = {{"packet.length", Check<packets::kLength>},
                           {"packet.icrc", Check<packets::kIcrc>},
                           {"packet.sequence", Check<packets::kSequence>}}};
}

}  // namespace ibverify
