#include "verify/trace/journey.h"

#include <algorithm>

#include "verify/evidence/result.h"

namespace ibverify {

bool Journey::AddHop(const Fabric& fabric, PortNum input, Hop hop) {
  const bool on_wire = fabric.topology.port(hop.exit).cabled();
  if (const auto map =
          fabric.sl2vl && on_wire ? fabric.sl2vl->Get(input, hop.exit) : std::nullopt) {
    for (const unsigned sl : sls) hop.vls.push_back(map->Vl(sl));
  }
  const bool to_switch = destination < fabric.topology.switch_port_count();
  const bool dropped = !to_switch && std::ranges::count(hop.vls, kManagementVl) > 0;
  if (dropped) hop.remark = "dropped on VL15";
  hops.push_back(std::move(hop));
  return !dropped;
}

const Journey& WorstOf(std::span<const Journey> journeys) {
  const auto failed = std::ranges::find_if_not(journeys, &Journey::arrives);
  return failed == journeys.end() ? journeys.front() : *failed;
}

std::string Summary(std::span<const Journey> journeys) {
  const size_t failed = journeys.size() - std::ranges::count_if(journeys, &Journey::arrives);
  const std::string routes = Count(journeys.size(), "route");
  if (failed == 0) return fmt::format("all {} arrive", routes);
  return fmt::format("{} of {} {} not arrive", Grouped(failed), routes,
                     failed == 1 ? "does" : "do");
}

}  // namespace ibverify
