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

void AssemblePackets(Documents& documents, Evidence& evidence) {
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
  return Judge(*subject.evidence.Find<packets::Captures>(), kRule);
}

constexpr std::string_view kFormatName = "packet capture";
constexpr EvidenceKind kCapture{
    "no packet capture", Has<packets::Captures>,
    [](const Evidence& evidence) { return NamedFile(evidence, {kFormatName}); }};

}  // namespace

Area PacketArea() {
  return {.formats = {{.name = kFormatName,
                       .starts = capture::StartsCapture,
                       .read = Read,
                       .binary = true,
                       .file_names = {"*.pcap", "*.pcapng"},
                       .bulky = true}},
          .assemble = AssemblePackets,
          .requirements = {{"packet.length", Check<packets::kLength>, {kCapture}},
                           {"packet.icrc", Check<packets::kIcrc>, {kCapture}},
                           {"packet.sequence", Check<packets::kSequence>, {kCapture}}}};
}

}  // namespace ibverify
