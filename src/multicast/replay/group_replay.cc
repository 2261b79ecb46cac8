#include "src/multicast/replay/group_replay.h"

#include "src/fabric/input_error.h"

namespace ibverify {

GroupReplay::GroupReplay(const Topology& topology, const UnicastTables& unicast)
    : topology_(topology),
      manager_(topology, unicast, {.distribution = {.switches_start_empty = true}}) {}

void GroupReplay::Join(JoinRequest request) {
  request.pkey = IpoibPkeyOf(request.mgid).value_or(request.pkey);
  const JoinStatus status = manager_.groups().Join(request);
  if (status == JoinStatus::kNoFreeMlid) throw InputError("all MLIDs are taken");
  if (status != JoinStatus::kJoined) throw InputError("a non-member cannot create a group");
  ++joins_;
}

void GroupReplay::Leave(const Mgid& mgid, PortId port) {
  if (!manager_.groups().Leave(mgid, port)) {
    throw InputError(fmt::format("{} is no member of {}", topology_.PortName(port), Name(mgid)));
  }
  ++leaves_;
}

void GroupReplay::Send() {
  MftDistributor& distributor = manager_.distributor();
  std::vector<Set> sets;
  while (const auto request = distributor.Next()) {
    const MftSmp smp = DecodeMftSmp(request->mad);
    blocks_[{request->to, smp.address}] = smp.masks;
    sets.push_back({request->to, smp.address});
    distributor.OnResponse(request->to, request->mad);
  }
  if (!sets.empty()) updates_.push_back(std::move(sets));
}

MulticastTables GroupReplay::SwitchTables() const {
  MulticastTables tables;
  for (const auto& [key, masks] : blocks_) tables.SetBlock(key.first, key.second, masks);
  return tables;
}

}  // namespace ibverify
