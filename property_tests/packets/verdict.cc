#include "property_tests/packets/verdict.h"

#include <algorithm>

#include "verify/packets/area.h"

namespace ibverify::model {
namespace {

std::string Texts(const Verdict& verdict, bool with_warnings) {
  std::string texts;
  for (const Result* result : {&verdict.length, &verdict.icrc, &verdict.sequence}) {
    if (result->status != Status::kFail && !with_warnings) continue;
    for (const Witness& witness : result->witnesses) texts += witness.text + "\n";
  }
  return texts;
}

}  // namespace

std::string Verdict::Complaints() const { return Texts(*this, true); }
std::string Verdict::Failures() const { return Texts(*this, false); }

Verdict VerdictOn(std::string_view capture) {
  const Area area = PacketArea();
  const Evidence evidence = EvidenceOf(area, {{"test.pcap", std::string(capture)}});
  std::map<std::string, Result> results = ResultsOf(area, evidence);
  return {results["packet.length"], results["packet.icrc"], results["packet.sequence"],
          results["flow.healthy"]};
}

bool Blames(const Result& result, uint64_t frame) {
  return std::ranges::any_of(result.witnesses, [&](const Witness& witness) {
    return std::ranges::count(witness.frames, frame) > 0;
  });
}

}  // namespace ibverify::model
