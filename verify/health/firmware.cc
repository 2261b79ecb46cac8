// node.firmware
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "verify/health/requirements.h"

namespace ibverify {

Result CheckFirmware(const Subject& subject) {
  using Version = decltype(NodeFirmware::version);
  using Board = std::pair<uint16_t, std::string_view>;
  std::map<Guid, const NodeFirmware*> nodes;
  std::map<Board, Version> newest;
  for (const NodeFirmware& node : subject.evidence.Find<Health>()->firmware) {
    const bool has_psid =
        !node.psid.empty() && !SameWord(node.psid, "N/A") && !SameWord(node.psid, "UNKNOWN");
    if (!has_psid || node.version == Version{}) continue;
    nodes[node.node] = &node;
    Version& known = newest[{node.device_id, node.psid}];
    known = std::max(known, node.version);
  }
  if (nodes.empty()) return Skipped("no node gave its PSID and firmware version");

  std::vector<Witness> old;
  for (const auto& [guid, node] : nodes) {
    const Version& expected = newest[{node->device_id, node->psid}];
    if (node->version == expected) continue;
    old.push_back(
        {.text = fmt::format("{} runs firmware {}, but others of its type (device {}, "
                             "PSID {}) run {}",
                             NameOfPlace(subject.evidence, {guid}), fmt::join(node->version, "."),
                             node->device_id, node->psid, fmt::join(expected, ".")),
         .key = fmt::format("{}", guid),
         .places = {{guid}}});
  }
  Result result = Judged(std::move(old), Status::kWarn);
  const std::string all = Count(nodes.size(), "node");
  result.summary =
      result.violations == 0
          ? fmt::format("{} of {}, with one firmware for each", all, Count(newest.size(), "type"))
          : fmt::format("older firmware than others of the same type on {} of {}",
                        Grouped(result.violations), all);
  result.metrics = {{"nodes", static_cast<double>(nodes.size())}};
  return result;
}

}  // namespace ibverify
