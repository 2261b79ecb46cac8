#include "verify/packets/area.h"

#include <algorithm>
#include <set>

#include "src/fabric/input_error.h"
#include "src/formats/capture/frame_reader.h"
#include "verify/packets/check_capture.h"
#include "verify/packets/health_result.h"
#include "verify/packets/results.h"
#include "verify/packets/rotation.h"

namespace ibverify {
namespace {

void Read(LineReader& lines, Documents& documents) {
  packets::CaptureChecker checker;
  checker.Read(lines.input());
  documents.Add(checker.Finish());
}

// A capture without one whole BTH shows nothing. Only one of other traffic, that merely lies in a
// folder with other evidence, may be unrelated.
void RequirePackets(const packets::Tally& tally, bool may_be_unrelated) {
  constexpr std::string_view kLonger = "capture at least 128 bytes of each frame";
  if (tally.whole_bths != 0) return;
  if (tally.frames == 0) throw InputError(tally.file, "the capture is empty: it has no frames");
  if (tally.traffic.packets != 0) {
    throw InputError(
        tally.file, fmt::format("every RDMA packet is cut before the end of its BTH; {}", kLonger));
  }
  if (may_be_unrelated) return;
  throw InputError(
      tally.file,
      fmt::format(
          "no RDMA packets among {} of {}; {}", Count(tally.frames, "frame"), tally.link,
          tally.cut_other_frames != 0
              ? fmt::format("{} cut short, so {}", Count(tally.cut_other_frames, "is", "are"),
                            kLonger)
              : "where an adapter offloads RDMA, capture on its RDMA device (tcpdump -i mlx5_0)"));
}

void AssemblePackets(Documents& documents, Evidence& evidence) {
  std::vector<packets::Tally> files = documents.Take<packets::Tally>();
  if (files.empty()) return;
  const bool has_other_evidence =
      std::ranges::count_if(evidence.sources, &SourceFile::used) > std::ssize(files) ||
      std::ranges::any_of(files, [](const packets::Tally& tally) { return tally.whole_bths != 0; });
  std::set<std::string_view> named;
  for (const SourceFile& source : evidence.sources) {
    if (source.named) named.insert(source.path);
  }
  packets::Captures captures{packets::JoinRotatedFiles(std::move(files))};
  for (const packets::Tally& tally : captures.tallies) {
    RequirePackets(tally, has_other_evidence && !named.contains(tally.file));
  }
  evidence.Attach(std::move(captures));
}

Result CheckFlowsHealthy(const Subject& subject) {
  return JudgeHealth(*subject.evidence.Find<packets::Captures>());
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
                           {"packet.sequence", Check<packets::kSequence>, {kCapture}},
                           {"flow.healthy", CheckFlowsHealthy, {kCapture}}}};
}

}  // namespace ibverify
