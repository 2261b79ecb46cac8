// topology.link-rate. A link's like are the links of its kind, and their rate is
// the commonest among them. O(ports).
#include <algorithm>
#include <array>
#include <map>

#include "verify/evidence/witness.h"
#include "verify/topology/requirements.h"

namespace ibverify {
namespace {

constexpr std::array kKinds{"links between switches", "host links", "aggregation node links"};

struct Link {
  PortId end;
  size_t kind;
  LinkRate rate;
  bool ends_agree;
};

// What either end knows; the lower where they differ.
template <class T>
T Settle(T a, T b, bool& agree) {
  if (a == T{} || b == T{}) return std::max(a, b);
  agree &= a == b;
  return std::min(a, b);
}

std::vector<Link> LinksWithRates(const Topology& topology) {
  std::vector<Link> links;
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    const Port& port = topology.port(id);
    if (!port.cabled() || port.peer < id) continue;
    const Port& peer = topology.port(port.peer);
    const size_t kind = topology.IsSwitch(peer.node)           ? 0
                        : topology.node(peer.node).aggregation ? 2
                                                               : 1;
    bool agree = true;
    const LinkRate rate{Settle(port.rate.lanes, peer.rate.lanes, agree),
                        Settle(port.rate.speed, peer.rate.speed, agree)};
    if (rate != LinkRate()) links.push_back({id, kind, rate, agree});
  }
  return links;
}

// The faster, where two are equally common.
template <class T>
T Commonest(const std::vector<Link>& links, size_t kind, T LinkRate::*aspect) {
  std::map<T, size_t, std::greater<>> counts;
  for (const Link& link : links) {
    if (link.kind == kind && link.rate.*aspect != T{}) ++counts[link.rate.*aspect];
  }
  const auto most = std::ranges::max_element(counts, {}, [](auto& count) { return count.second; });
  return most == counts.end() ? T{} : most->first;
}

template <class T>
bool Below(T actual, T usual) {
  return actual != T{} && actual < usual;
}

}  // namespace

Result CheckLinkRate(const Subject& subject) {
  const Topology& topology = subject.evidence.fabric->topology;
  const std::vector<Link> links = LinksWithRates(topology);
  if (links.empty()) return Skipped("the topology gives no link rates");
  std::array<LinkRate, kKinds.size()> usual;
  for (size_t kind = 0; kind < usual.size(); ++kind) {
    usual[kind] = {Commonest(links, kind, &LinkRate::lanes),
                   Commonest(links, kind, &LinkRate::speed)};
  }

  std::vector<Witness> odd;
  for (const Link& link : links) {
    const Port& port = topology.port(link.end);
    const LinkRate like = usual[link.kind];
    std::string text;
    if (!link.ends_agree) {
      text = fmt::format("{} reports {}, but {} reports {}", topology.PortName(link.end),
                         Name(port.rate), topology.PortName(port.peer),
                         Name(topology.port(port.peer).rate));
    } else if (Below(link.rate.lanes, like.lanes) || Below(link.rate.speed, like.speed)) {
      text = fmt::format("{} runs at {}, where most {} run at {}", CableName(topology, link.end),
                         Name(link.rate), kKinds[link.kind], Name(like));
    } else {
      continue;
    }
    odd.push_back(WitnessAt(topology, Name(link.rate), {link.end, port.peer}, std::move(text)));
  }
  Result result = Judged(std::move(odd), Status::kWarn);
  result.summary = result.violations == 0
                       ? fmt::format("none of {} lags its like", Count(links.size(), "link"))
                       : fmt::format("{} of {} narrower or slower than their like",
                                     Grouped(result.violations), Count(links.size(), "link"));
  return result;
}

}  // namespace ibverify
