#include <algorithm>
#include <map>
#include <optional>

#include "verify/multicast/multicast_view.h"
#include "verify/multicast/requirements.h"

namespace ibverify {
namespace {

// The solicited-node groups that may share an MLID.
struct SharingClass {
  uint16_t pkey;
  uint8_t scope;

  auto operator<=>(const SharingClass&) const = default;
};

// RFC 4391 maps IPv6's ff02::1:ffYY:YYYY to the MGID ff1Z:601b:XXXX::1:ffYY:YYYY, with scope Z and
// P_Key XXXX. The reference registry has its own test, so that the two cannot share a fault.
std::optional<SharingClass> SharingClassOf(Mgid mgid) {
  const auto word = [&](unsigned i) {
    return static_cast<uint16_t>((i < 4 ? mgid.high : mgid.low) >> (48 - 16 * (i % 4)));
  };
  const bool solicited = word(0) >> 4 == 0xFF1 && word(1) == 0x601B && word(3) == 0 &&
                         word(4) == 0 && word(5) == 1 && word(6) >> 8 == 0xFF;
  if (!solicited) return std::nullopt;
  return SharingClass{.pkey = word(2), .scope = static_cast<uint8_t>(word(0) & 0xF)};
}

using GroupsByMlid = std::map<Mlid, uint64_t>;

std::string Describe(const std::optional<SharingClass>& kind) {
  if (!kind) return "not solicited-node";
  return fmt::format("P_Key 0x{:04x}, scope {}", kind->pkey, kind->scope);
}

void FindStrangers(std::span<const Group> sharing, Findings& findings) {
  const auto kind_of = [](const Group& group) { return SharingClassOf(group.mgid); };
  const auto other = std::ranges::find_if(
      sharing, [&](const Group& group) { return kind_of(group) != kind_of(sharing.front()); });
  if (other == sharing.end()) return;
  const auto solicited = std::ranges::count_if(
      sharing, [&](const Group& group) { return kind_of(group).has_value(); });
  findings.Add(solicited, [&] {
    const Group& first = sharing.front();
    return Witness{
        .text = fmt::format("{} is shared by {} ({}) and {} ({})", first.mlid, Name(first.mgid),
                            Describe(kind_of(first)), Name(other->mgid), Describe(kind_of(*other))),
        .key = fmt::format("{} {}", Name(first.mgid), Name(other->mgid))};
  });
}

// Counts the groups that lie outside their class's fullest MLID.
Result JudgeConsolidation(const std::map<SharingClass, GroupsByMlid>& classes) {
  std::vector<Witness> witnesses;
  for (const auto& [kind, by_mlid] : classes) {
    uint64_t groups = 0;
    uint64_t fullest = 0;
    for (const auto& [mlid, count] : by_mlid) {
      groups += count;
      fullest = std::max(fullest, count);
    }
    if (groups == fullest) continue;
    witnesses.push_back(
        {.text = fmt::format("{} of {} take {} where one would do", Count(groups, "group"),
                             Describe(kind), Count(by_mlid.size(), "MLID")),
         .key = Describe(kind),
         .violations = groups - fullest});
  }
  return Judged(std::move(witnesses), Status::kWarn);
}

}  // namespace

Result CheckSharedMlid(const Subject& subject) {
  const auto* membership = subject.evidence.Find<Membership>();

  Findings findings;
  std::map<SharingClass, GroupsByMlid> classes;
  uint64_t groups = 0;
  uint64_t mlids = 0;
  for (size_t next = 0; next < membership->groups.size();) {
    const std::span<const Group> sharing = membership->GroupsOf(membership->groups[next].mlid);
    next += sharing.size();
    FindStrangers(sharing, findings);
    const uint64_t earlier = groups;
    for (const Group& group : sharing) {
      if (const auto kind = SharingClassOf(group.mgid)) {
        ++classes[*kind][group.mlid];
        ++groups;
      }
    }
    mlids += groups > earlier;
  }

  Result result = std::move(findings).Judge();
  if (result.status == Status::kFail) {
    result.summary = fmt::format("{} of {} wrongly shared", Grouped(result.violations),
                                 Count(groups, "solicited-node group"));
  } else {
    result = JudgeConsolidation(classes);
    result.summary =
        fmt::format("{} on {}", Count(groups, "solicited-node group"), Count(mlids, "MLID"));
  }
  if (result.status == Status::kWarn) {
    result.advice = "Set consolidate_ipv6_snm_req in opensm.conf before the MLIDs run out.";
  }
  result.metrics = {{"groups", static_cast<double>(groups)}, {"mlids", static_cast<double>(mlids)}};
  return result;
}

}  // namespace ibverify
