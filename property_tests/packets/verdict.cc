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
  Reading reading = ReadDocuments("test.pcap", capture, area.formats);
  Evidence evidence;
  evidence.sources = reading.sources;
  area.assemble(reading.documents, {}, evidence);
  const Subject subject(evidence);
  const auto check = [&](std::string_view id) {
    return std::ranges::find(area.requirements, id, &Requirement::id)->check(subject);
  };
  return {check("packet.length"), check("packet.icrc"), check("packet.sequence")};
}

bool Blames(const Result& result, uint64_t frame) {
  return std::ranges::any_of(result.witnesses, [&](const Witness& witness) {
    return std::ranges::count(witness.frames, frame) > 0;
  });
}

}  // namespace ibverify::model
