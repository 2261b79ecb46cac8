#include "verify/routing/survey/fault_counts.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "verify/routing/survey/fingerprint.h"

namespace ibverify {
namespace {

void AddTo(FaultCount& sum, const FaultCount& more) {
  const auto example = [](const FaultCount& count) {
    return std::tuple(count.destination.lid, count.destination.port, count.source);
  };
  if (sum.routes == 0 || example(more) < example(sum)) {
    sum.blame = more.blame;
    sum.destination = more.destination;
    sum.source = more.source;
  }
  sum.routes += more.routes;
  sum.destinations += more.destinations;
  sum.fingerprint += more.fingerprint;
}

}  // namespace

void FaultCounts::Add(Blame blame, const Destination& destination, PortId source, uint64_t routes) {
  if (routes == 0) return;
  Entry& entry = by_blame_[blame.bits()];
  FaultCount more{.blame = blame, .routes = routes, .destination = destination, .source = source};
  const std::pair address(destination.lid, destination.port);
  if (std::exchange(entry.last_destination, address) != address) {
    const Port& port = topology_->port(destination.port);
    more.destinations = 1;
    more.fingerprint = Fingerprint(
        Raw(port.guid), destination.lid == kNoLid ? 0 : Raw(destination.lid) - Raw(port.lid));
  }
  AddTo(entry, more);
}

void FaultCounts::Merge(const FaultCounts& other) {
  for (const auto& [bits, entry] : other.by_blame_) AddTo(by_blame_[bits], entry);
}

std::vector<FaultCount> FaultCounts::Sorted() const {
  std::vector<FaultCount> counts;
  counts.reserve(by_blame_.size());
  for (const auto& [bits, entry] : by_blame_) counts.push_back(entry);
  std::ranges::sort(counts, {}, [](const FaultCount& count) { return count.blame.bits(); });
  return counts;
}

}  // namespace ibverify
