// Our router, as a plug-in of stock OpenSM, through the scenarios of the state machine.
#include <algorithm>
#include <filesystem>

#include "hw_tests/scenarios/observe.h"
#include "hw_tests/scenarios/suite.h"
#include "src/fabric/input_error.h"
#include "src/routing/router.h"

namespace ibverify::scenarios {
namespace {

bool AHostHasMoved(const Topology& before, const Topology& after) {
  return std::ranges::any_of(after.hosts(), [&](PortId host) {
    const PortId earlier = before.FindPort(after.port(host).guid);
    return earlier != kNone &&
           before.PortKey(before.port(earlier).peer) != after.PortKey(after.port(host).peer);
  });
}

// Routes each state as `ibverify route --previous` would, given the states before it.
class SameAsRoute {
 public:
  Result operator()(const Routing& routing, bool is_first) {
    if (is_first) previous_.reset();
    // Shrinking takes settings away.
    const bool is_asked = routing.fabric.topology.switch_count() != 0 &&
                          routing.config.Engines().front() == "ibverify" &&
                          routing.config.settings.contains("event_plugin_name");
    Result result = is_asked ? Judged(Differences(routing)) : Skipped("the plug-in has no work");
    result.id = "route.same-as-route";
    return result;
  }

 private:
  std::vector<Witness> Differences(const Routing& routing) {
    const Topology& topology = routing.fabric.topology;
    std::optional<Fabric> previous = std::exchange(previous_, std::nullopt);
    // OpenSM first routes without a host that has moved, so only the outcome can be held to route.
    if (previous && routing.engine == "ibverify" && AHostHasMoved(previous->topology, topology))
      previous = routing.fabric;
    try {
      if (routing.roots.empty() && routing.config.files.contains(kRootsFile))
        throw InputError("none of the roots is in the fabric");
      const auto routed =
          Route(topology, {.roots = routing.roots, .previous = previous ? &*previous : nullptr});
      previous_ = {.topology = topology, .unicast = routed.tables, .ca_order = routed.ca_order};
    } catch (const InputError& refusal) {
      if (routing.engine != "ibverify") return {};
      return {
          Finding(fmt::format("the plug-in routed, but route says: {}", refusal.what()), "engine")};
    }
    if (routing.engine != "ibverify") {
      return {Finding(routing.engine + " routed a fabric that route accepts", "engine")};
    }
    for (NodeId at = 0; at < topology.switch_count(); ++at) {
      for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
        const PortNum found = routing.fabric.unicast->Get(at, lid);
        const PortNum wanted = previous_->unicast->Get(at, lid);
        if (found == wanted) continue;
        return {Finding(fmt::format("{} sends {} to port {}, and route to port {}",
                                    topology.NodeName(at), topology.LidName(lid), found, wanted),
                        "entry")};
      }
    }
    return {};
  }

  std::optional<Fabric> previous_;
};

class Plugin : public ScenarioTest, public testing::WithParamInterface<size_t> {};

TEST_P(Plugin, FindsNoFaultAndEqualsRoute) {
  Theme theme = Themes()[GetParam()];
  theme.engines = {"ibverify,updn"};
  SearchOptions options = OptionsFor(theme.share);
  options.site.overrides.settings["event_plugin_name"] = "ibverify_router";
  options.run.environment["LD_LIBRARY_PATH"] = std::filesystem::absolute("src/routing/opensm");
  options.run.also_check = SameAsRoute();
  ExpectNoNewFault(theme, options);
}

INSTANTIATE_TEST_SUITE_P(, Plugin, testing::Range<size_t>(0, Themes().size()),
                         [](const auto& info) { return Themes()[info.param].name; });

}  // namespace
}  // namespace ibverify::scenarios
