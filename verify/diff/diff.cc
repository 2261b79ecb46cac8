#include "verify/diff/diff.h"

#include <algorithm>
#include <map>

#include "src/fabric/input_error.h"
#include "src/fabric/multicast/membership.h"
#include "verify/diff/requirements.h"
#include "verify/evidence/whole_topology.h"
#include "verify/health/area.h"

namespace ibverify {
namespace {

Matching Match(const Evidence& before, const Evidence& after) {
  if (!before.fabric || !after.fabric) {
    throw InputError(before.fabric ? "AFTER" : "BEFORE",
                     "no topology: add opensm-subnet.lst or ibnetdiscover output");
  }
  RequireWhole(before.fabric->topology, "BEFORE");
  RequireWhole(after.fabric->topology, "AFTER");
  return {before.fabric->topology, after.fabric->topology};
}

const MulticastTables& RequireTables(const Evidence& evidence, std::string_view state) {
  const auto* tables = evidence.Find<MulticastTables>();
  if (tables == nullptr) {
    throw InputError(state,
                     "a MAD trace needs multicast tables: add opensm.mcfdbs or dump_fts -M output");
  }
  return *tables;
}

Result CompareCounters(const Evidence& before, const Evidence& after) {
  Health both;
  size_t place = 0;
  for (const Health* health : {before.Find<Health>(), after.Find<Health>()}) {
    if (health == nullptr || health->readings.empty()) {
      return Skipped("needs a reading of the error counters in both states");
    }
    for (const OrderedReading& each : health->readings)
      both.readings.push_back({each.reading, ++place});
  }
  Evidence joint;
  joint.fabric = {.topology = after.fabric->topology};
  joint.Attach(std::move(both));
  return CheckPortErrors(Subject(joint));
}

uint64_t MovedLids(const Counterparts& match) {
  uint64_t moved = 0;
  for (PortId id = 0; id < match.from.ports().size(); ++id) {
    if (!match.from.IsAddressable(id) || match.OfPort(id) == kNone) continue;
    const Lid other = match.to.port(match.OfPort(id)).lid;
    moved +=
        other != kNoLid && match.from.port(id).lid != kNoLid && other != match.from.port(id).lid;
  }
  return moved;
}

struct Absent {
  uint64_t groups = 0;
  uint64_t members = 0;
};

// What `from` has and `to` lacks.
Absent CountAbsent(const Membership& from, const Membership& to, const Counterparts& match) {
  std::map<Mgid, std::span<const Member>> members_of;
  for (const Group& group : to.groups) members_of[group.mgid] = group.members;
  Absent absent;
  for (const Group& group : from.groups) {
    absent.groups += !members_of.contains(group.mgid);
    const std::span<const Member> others = members_of[group.mgid];
    absent.members += std::ranges::count_if(group.members, [&](const Member& member) {
      return !std::ranges::binary_search(others, match.OfPort(member.port), {}, &Member::port);
    });
  }
  return absent;
}

}  // namespace

std::vector<Result> Diff(const Evidence& before, const Evidence& after,
                         const DiffOptions& options) {
  const Matching matching = Match(before, after);
  std::vector<Result> results;
  const auto add = [&](std::string_view id, Result result) {
    results.emplace_back(std::move(result)).id = id;
  };
  add("topology.unchanged", CheckUnchanged(matching));
  add("route.deterministic",
      CheckDeterministic(*before.fabric, *after.fabric, matching, HasSameCables(matching)));

  std::optional<MftUpdate> update;
  if (options.trace != nullptr) {
    const MulticastTables& earlier = RequireTables(before, "BEFORE");
    update.emplace(earlier, RequireTables(after, "AFTER"), matching, *options.trace, options.reset);
  }
  const Result untraced = Skipped("needs the MADs that were sent: --mads TRACE");
  add("mft.complete-update", update ? CheckCompleteUpdate(*update) : untraced);
  add("mft.minimal-update", update ? CheckMinimalUpdate(*update) : untraced);
  for (Result& result : std::span(results).last(update ? 2 : 0)) result.asked_by = {"--mads"};
  add("port.errors", CompareCounters(before, after));
  return results;
}

std::vector<std::string> DescribeChanges(const Evidence& before, const Evidence& after) {
  const Matching matching = Match(before, after);
  std::vector<std::string> lines;
  const auto note = [&](uint64_t count, std::string_view noun, std::string_view change) {
    if (count > 0) lines.push_back(fmt::format("{} {}", Count(count, noun), change));
  };
  note(MovedLids(matching.forward), "port", "got another LID");
  const auto* then = before.Find<Membership>();
  const auto* now = after.Find<Membership>();
  if (then != nullptr && now != nullptr) {
    const Absent gone = CountAbsent(*then, *now, matching.forward);
    const Absent added = CountAbsent(*now, *then, matching.backward);
    note(added.groups, "multicast group", "appeared");
    note(gone.groups, "multicast group", "went");
    if (then->members_known && now->members_known) {
      note(added.members, "member", "joined a group");
      note(gone.members, "member", "left a group");
    }
  }
  const auto* earlier = before.Find<MulticastTables>();
  const auto* later = after.Find<MulticastTables>();
  if (earlier != nullptr && later != nullptr) {
    note(ChangedBlocks(*earlier, *later, matching).size(), "MFT block", "changed");
  }
  return lines;
}

}  // namespace ibverify
