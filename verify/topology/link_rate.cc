// topology.link-rate. A link should run at what the plan says, or else at the best that both ends
// support, or else as most links of its kind do.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "verify/evidence/witness.h"
#include "verify/topology/plan_match.h"
#include "verify/topology/requirements.h"

namespace ibverify {
namespace {

constexpr std::array kKinds{"links between switches", "host links", "aggregation node links",
                            "links between planes"};

struct Link {
  PortId end;
  size_t kind;
  LinkRate rate;
};

std::vector<Link> LinksWithRates(const Topology& topology) {
  std::vector<Link> links;
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    const Port& port = topology.port(id);
    if (!port.cabled() || port.peer < id) continue;
    const NodeId far = topology.Neighbour(id);
    const size_t kind = topology.IsSwitch(far)           ? (topology.JoinsPlanes(id) ? 3 : 0)
                        : topology.node(far).aggregation ? 2
                                                         : 1;
    if (const LinkRate rate = topology.RateOf(id); rate != LinkRate())
      links.push_back({id, kind, rate});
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

// Either part is unknown where the evidence does not say. Ports claim 8x and 12x whatever cable
// they have, so those widths are not expected of any.
LinkRate BestSupported(const Port& a, const Port& b) {
  constexpr uint8_t kLanesOfACable = 4;
  LinkRate best = (a.supported & b.supported).Best();
  best.lanes = std::min(best.lanes, kLanesOfACable);
  return best;
}

// Empty if the link's rate is as it should be. `expected` is set to that rate. A width or a speed
// that `planned` gives is left to topology.as-planned.
std::string Shortfall(const Topology& topology, const Link& link, LinkRate usual, LinkRate planned,
                      LinkRate& expected) {
  const Port& port = topology.port(link.end);
  const Port& peer = topology.port(port.peer);
  const LinkRate best = BestSupported(port, peer);
  expected = {best.lanes != 0 ? best.lanes : usual.lanes,
              best.speed != Speed::kUnknown ? best.speed : usual.speed};
  if (planned.lanes != 0) expected.lanes = link.rate.lanes;
  if (planned.speed != Speed::kUnknown) expected.speed = link.rate.speed;
  if (!NarrowerOrSlower(link.rate, expected)) return "";
  std::string text = fmt::format("{} runs at {}, ", CableName(topology, link.end), Name(link.rate));
  if (!NarrowerOrSlower(link.rate, best)) {
    return text + fmt::format("where most {} run at {}", kKinds[link.kind], Name(usual));
  }
  text += fmt::format(
      "but both ends support {}",
      Name(LinkRate{std::max(link.rate.lanes, best.lanes), std::max(link.rate.speed, best.speed)}));
  for (const PortId id : {link.end, port.peer}) {
    if (const LinkRate enabled = topology.port(id).enabled.Best();
        NarrowerOrSlower(enabled, best)) {
      text += fmt::format("; {} has only {} enabled", topology.PortName(id), Name(enabled));
    }
  }
  return text;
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
  const PlanMatch* match =
      subject.evidence.Find<CablingPlan>() != nullptr ? &subject.Analysis<PlanMatch>() : nullptr;

  std::vector<Witness> odd;
  for (const Link& link : links) {
    const Port& port = topology.port(link.end);
    const LinkRate here = port.rate;
    const LinkRate there = topology.port(port.peer).rate;
    const PlannedCable* planned = match != nullptr ? match->planned_at[link.end] : nullptr;
    LinkRate expected{std::max(here.lanes, there.lanes), std::max(here.speed, there.speed)};
    std::string text;
    if (NarrowerOrSlower(here, there) || NarrowerOrSlower(there, here)) {
      text = fmt::format("{} reports {}, but {} reports {}", topology.PortName(link.end),
                         Name(here), topology.PortName(port.peer), Name(there));
    } else if (planned == nullptr) {
      text = Shortfall(topology, link, usual[link.kind], {}, expected);
    } else if (planned->gbps == 0) {
      text = Shortfall(topology, link, usual[link.kind], planned->rate, expected);
    }
    if (text.empty()) continue;
    Witness& witness = odd.emplace_back(
        WitnessAt(topology, Name(link.rate), {link.end, port.peer}, std::move(text)));
    witness.size =
        std::max<int64_t>(0, std::llround(NominalGbps(expected) - NominalGbps(link.rate)));
  }
  Result result = Judged(std::move(odd), Status::kWarn);
  result.summary = result.violations == 0
                       ? fmt::format("none of {} is narrower or slower than expected",
                                     Count(links.size(), "link"))
                       : fmt::format("{} of {} narrower or slower than expected",
                                     Grouped(result.violations), Count(links.size(), "link"));
  return result;
}

}  // namespace ibverify
