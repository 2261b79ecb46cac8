#include "verify/diff/requirements.h"

namespace ibverify {

Result CheckCompleteUpdate(const MftUpdate& update) {
  std::vector<Witness> witnesses;
  for (const auto& [at, address] : update.needed) {
    const Guid guid = update.topology.node(at).guid;
    const auto sent = update.trace.blocks.find({guid, address});
    const bool never = sent == update.trace.blocks.end();
    if (!never && (!sent->second.last || *sent->second.last == update.tables.Block(at, address))) {
      continue;
    }
    witnesses.push_back({.text = fmt::format("{} of {} changed, but was {}", Name(address),
                                             update.topology.NodeName(at),
                                             never ? "never sent" : "last sent with other masks"),
                         .key = fmt::format("{} {} {}", guid, address.block, address.position),
                         .places = {{guid}}});
  }
  Result result = Judged(std::move(witnesses));
  const std::string changed = Count(update.needed.size(), "changed block");
  result.summary = result.violations == 0
                       ? fmt::format("{}, none left out", changed)
                       : fmt::format("{} of {} not sent", Grouped(result.violations), changed);
  result.metrics = {{"needed", static_cast<double>(update.needed.size())}};
  return result;
}

}  // namespace ibverify
