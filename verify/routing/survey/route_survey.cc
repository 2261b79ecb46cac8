#include "verify/routing/survey/route_survey.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>

#include "src/fabric/input_error.h"
#include "verify/forwarding/destination_classes.h"
#include "verify/routing/survey/adaptive_surveyor.h"
#include "verify/routing/survey/static_surveyor.h"

namespace ibverify {
namespace {

// Counts all routes, and judges those that meet no table: to a port without a LID, and from hosts
// that are on a link that is down or are cabled back to back.
void SurveyOffSwitches(const Forwarding& forwarding, std::span<const Destination> destinations,
                       RouteSurvey& totals) {
  const std::span<const PortId> hosts = forwarding.topology().hosts();
  std::vector<PortId> off_switches;
  std::ranges::copy_if(hosts, std::back_inserter(off_switches),
                       [&](PortId host) { return forwarding.graph().SwitchOf(host) == kNone; });
  for (const Destination& destination : destinations) {
    const bool to_host = destination.kind == Destination::Kind::kHost;
    const size_t sources = hosts.size() - to_host;
    (to_host ? totals.pairs : totals.switch_routes) += sources;
    FaultCounts& lost = totals.LostTo(destination);
    if (destination.lid == kNoLid) {
      if (sources == 0) continue;
      lost.Add({Fault::kNoLid, destination.port}, destination,
               hosts[hosts.front() == destination.port ? 1 : 0], sources);
      continue;
    }
    for (const PortId host : off_switches) {
      if (host == destination.port) continue;
      Blame blame = forwarding.BlameForLastLink(host, destination.port);
      if (!blame) {
        blame = forwarding.BlameForSending(host, SlsOf(forwarding.fabric(), host, destination.lid));
      }
      if (blame) lost.Add(blame, destination, host, 1);
      if (!blame) totals.max_hops = std::max(totals.max_hops, 1U);
    }
  }
}

template <class Surveyor, class Item>
void SurveyInParallel(const Forwarding& forwarding, const DistancesToHosts& distances,
                      const std::vector<Item>& items, size_t items_per_task, RouteTotals& totals) {
  tbb::enumerable_thread_specific<Surveyor> surveyors(std::cref(forwarding), std::cref(distances));
  tbb::parallel_for(tbb::blocked_range<size_t>(0, items.size(), items_per_task),
                    [&](const tbb::blocked_range<size_t>& range) {
                      Surveyor& surveyor = surveyors.local();
                      for (size_t i = range.begin(); i != range.end(); ++i) {
                        surveyor.Survey(items[i]);
                      }
                    });
  for (const Surveyor& surveyor : surveyors) totals.Merge(surveyor.totals());
}

}  // namespace

RouteTotals::RouteTotals(const Topology& topology)
    : lost_pairs(topology),
      lost_switch_routes(topology),
      detours(topology),
      loads(topology.switch_port_count()),
      dependencies(topology),
      management(topology),
      management_without_sls(topology) {}

void RouteTotals::Merge(const RouteTotals& other) {
  lost_pairs.Merge(other.lost_pairs);
  lost_switch_routes.Merge(other.lost_switch_routes);
  detours.Merge(other.detours);
  max_hops = std::max(max_hops, other.max_hops);
  shortest_links += other.shortest_links;
  for (size_t port = 0; port < loads.size(); ++port) {
    loads[port].routes += other.loads[port].routes;
    loads[port].destinations += other.loads[port].destinations;
    loads[port].shares += other.loads[port].shares;
  }
  dependencies.Merge(other.dependencies);
  management.Merge(other.management);
  management_without_sls.Merge(other.management_without_sls);
  without_sl = std::min(without_sl, other.without_sl);
}

void RouteTotals::NoteMissingSl(const Topology& topology, PortId source, Lid lid) {
  if (topology.port(source).lid != kNoLid) without_sl = std::min(without_sl, {lid, source});
}

RouteSurvey::RouteSurvey(const Fabric& fabric, Forwarding::Groups groups)
    : RouteTotals(fabric.topology) {
  for (const unsigned plane : PlanesOf(fabric.topology)) {
    const Forwarding& forwarding = planes.emplace_back(fabric, plane, groups);
    SurveyPlane(forwarding, distances.emplace_back(forwarding.graph()));
  }
  constexpr uint64_t kHalf = uint64_t{1} << (LinkLoad::kShareBits - 1);
  for (LinkLoad& load : loads) load.routes += (load.shares + kHalf) >> LinkLoad::kShareBits;

  if (const auto [lid, source] = without_sl; source != kNone) {
    throw InputError(fabric.path_sls->origin,
                     fmt::format("no SL is given for the path from {} to {}; is it cut short?",
                                 fabric.topology.PortName(source), fabric.topology.LidName(lid)));
  }
}

void RouteSurvey::SurveyPlane(const Forwarding& forwarding, const DistancesToHosts& to_hosts) {
  std::vector<Destination> destinations = forwarding.Destinations();
  SurveyOffSwitches(forwarding, destinations, *this);
  std::erase_if(destinations, [](const Destination& each) { return each.lid == kNoLid; });
  const DestinationClasses classes(forwarding, std::move(destinations));
  adaptive |= !classes.adaptive.empty();
  // Neighbouring LIDs share the tables' cache lines.
  constexpr size_t kLidsPerTask = 128;
  SurveyInParallel<StaticSurveyor>(forwarding, to_hosts, classes.static_routes, kLidsPerTask,
                                   *this);
  SurveyInParallel<AdaptiveSurveyor>(forwarding, to_hosts, classes.adaptive, 4, *this);
}

const Forwarding& RouteSurvey::PlaneOf(PortId port) const {
  return planes[std::max<unsigned>(planes.front().fabric().topology.port(port).plane, 1) - 1];
}

}  // namespace ibverify
