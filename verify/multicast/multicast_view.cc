#include "verify/multicast/multicast_view.h"

#include <algorithm>

#include "verify/multicast/tree_graph.h"

namespace ibverify {

MulticastView MulticastView::Of(const Evidence& evidence) {
  const auto* membership = evidence.Find<Membership>();
  return MulticastView{evidence.fabric->topology, *evidence.Find<MulticastTables>(),
                       membership != nullptr && membership->members_known ? membership : nullptr};
}

std::vector<PortId> MulticastView::SenderAttachments(Mlid mlid) const {
  std::vector<PortId> ports;
  if (membership != nullptr) {
    for (const Group& group : membership->GroupsOf(mlid)) {
      for (const Member& member : group.members)
        ports.push_back(AttachmentOf(topology, member.port));
    }
  } else {
    for (const MftBit bit : tables.Bits(mlid)) {
      const PortId exit = ExitOf(topology, bit);
      if (exit != kNone && !topology.IsSwitch(topology.Neighbour(exit))) ports.push_back(exit);
    }
  }
  std::erase(ports, kNone);
  std::ranges::sort(ports);
  ports.erase(std::unique(ports.begin(), ports.end()), ports.end());
  return ports;
}

std::string MulticastView::Key(Mlid mlid) const {
  if (membership == nullptr || membership->GroupsOf(mlid).empty()) return fmt::format("{}", mlid);
  return Name(membership->GroupsOf(mlid).front().mgid);
}

std::vector<std::string> MulticastView::TraceArguments(PortId from, Mlid mlid) const {
  return {"--from", fmt::format("{}", topology.port(from).guid), "--to", fmt::format("{}", mlid)};
}

}  // namespace ibverify
