#include "verify/packets/area.h"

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
  if (!captures.tallies.empty()) evidence.Attach(std::move(captures));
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
                       .file_names = {"*.pcap", "*.pcapng"}}},
          .assemble = Assemble,
          .requirements = {{"packet.length", Check<packets::kLength>},
                           {"packet.icrc", Check<packets::kIcrc>},
                           {"packet.sequence", Check<packets::kSequence>}}};
}

}  // namespace ibverify
