#include "verify/evidence/area.h"

#include <absl/strings/str_split.h>

#include <algorithm>

namespace ibverify {
namespace {

std::string WhyMissing(const EvidenceKind& kind, const Evidence& evidence) {
  const auto explained = evidence.absences.find(kind.missing);
  return explained == evidence.absences.end() ? std::string(kind.missing) : explained->second;
}

}  // namespace

constexpr EvidenceKind kTopology{
    .missing = "no topology was given",
    .given = [](const Evidence& evidence) { return evidence.fabric.has_value(); }};

constexpr EvidenceKind kForwardingTables{
    .missing = "no forwarding tables were given",
    .given = [](const Evidence& evidence) { return evidence.fabric && evidence.fabric->unicast; },
    .scope =
        [](const Evidence& evidence) {
          return std::string(evidence.fabric->groups.empty() ? "static forwarding tables only"
                                                             : "");
        }};

Result Judge(const Requirement& requirement, const Subject& subject) {
  const auto lacking = std::ranges::find_if(
      requirement.needs, [&](const EvidenceKind& kind) { return !kind.given(subject.evidence); });
  Result result = lacking == requirement.needs.end()
                      ? requirement.check(subject)
                      : Skipped(WhyMissing(*lacking, subject.evidence));
  result.id = requirement.id;
  for (const EvidenceKind& kind : requirement.needs) {
    const std::string request = kind.asked_by != nullptr ? kind.asked_by(subject.evidence) : "";
    if (!request.empty()) result.asked_by.push_back(request);
    if (kind.scope == nullptr || result.status == Status::kSkipped) continue;
    if (std::string limit = kind.scope(subject.evidence); !limit.empty()) {
      result.scope.push_back(std::move(limit));
    }
  }
  return result;
}

Evidence Assemble(std::span<const Area> areas, Reading reading) {
  Evidence evidence;
  evidence.sources = std::move(reading.sources);
  for (const Area& area : areas) {
    if (area.assemble) area.assemble(reading.documents, evidence);
  }
  return evidence;
}

std::vector<Format> FormatsOf(std::span<const Area> areas) {
  std::vector<Format> formats;
  for (const Area& area : areas) std::ranges::copy(area.formats, std::back_inserter(formats));
  return formats;
}

std::string NamedFile(const Evidence& evidence, std::initializer_list<std::string_view> formats) {
  for (const SourceFile& source : evidence.sources) {
    if (!source.named || !source.used) continue;
    for (const absl::string_view held : absl::StrSplit(source.format, ", ")) {
      if (std::ranges::count(formats, std::string_view(held.data(), held.size())) > 0) {
        return source.path;
      }
    }
  }
  return "";
}

}  // namespace ibverify
