// The C entry points by which OpenSM loads and calls the routing engine.
#include <exception>
#include <memory>

#include "src/routing/opensm/engine.h"

namespace ibverify::opensm {
namespace {

// What OpenSM makes of a routing callback's result.
constexpr int kNextEngine = -1;
constexpr int kDone = 0;
constexpr int kDoItsOwnWay = 1;

// No exception may reach OpenSM. Returns whether `work` threw none.
template <class Work>
bool Succeeds(void* context, const char* consequence, Work work) {
  RoutingEngine& engine = *static_cast<RoutingEngine*>(context);
  try {
    work(engine);
    return true;
  } catch (const std::exception& error) {
    osm_log(&engine.opensm().log, OSM_LOG_ERROR, "%s: %s: %s\n", kEngineName, consequence,
            error.what());
    return false;
  }
}

// Routing comes first, so that the next engine finds OpenSM's hop tables untouched.
// They are slow to build, and with this engine only OpenSM's dumps read them.
int BuildHopTables(void* context) {
  if (!Succeeds(context, "handing the subnet to the next engine",
                [](RoutingEngine& engine) { engine.RouteSubnet(); })) {
    return kNextEngine;
  }
  const osm_log_t& log = static_cast<RoutingEngine*>(context)->opensm().log;
  return osm_log_is_active(&log, OSM_LOG_ROUTING) != 0 ? kDoItsOwnWay : kDone;
}

int BuildForwardingTables(void* context) {
  return Succeeds(context, "handing the subnet to the next engine",
                  [](RoutingEngine& engine) { engine.FillTables(); })
             ? kDone
             : kNextEngine;
}

ib_api_status_t BuildMulticastTree(void* context, osm_mgrp_box_t* groups) {
  return Succeeds(context, "cannot build a multicast tree",
                  [&](RoutingEngine& engine) { engine.BuildTree(*groups); })
             ? IB_SUCCESS
             : IB_ERROR;
}

int SetUp(osm_routing_engine* engine, osm_opensm_t* /*opensm*/) {
  engine->build_lid_matrices = BuildHopTables;
  engine->ucast_build_fwd_tables = BuildForwardingTables;
  engine->mcast_build_stree = BuildMulticastTree;
  return 0;
}

void* Create(osm_opensm_t* opensm) {
  auto engine = std::make_unique<RoutingEngine>(*opensm);
  const external_routing_engine_module_t module{kEngineName, SetUp, engine.get()};
  if (osm_register_external_routing_engine(opensm, &module, engine.get()) != CL_SUCCESS) {
    return nullptr;
  }
  return engine.release();
}

void Destroy(void* context) { delete static_cast<RoutingEngine*>(context); }

// OpenSM's cache of routes would keep the tables when a leaf goes, but detours cross leaves.
void Report(void* context, osm_epi_event_id_t event, void* /*data*/) {
  osm_opensm_t& opensm = static_cast<RoutingEngine*>(context)->opensm();
  const osm_routing_engine* used = opensm.routing_engine_used;
  if (event == OSM_EVENT_ID_HEAVY_SWEEP_START && used != nullptr && used->context == context) {
    osm_ucast_cache_invalidate(&opensm.sm.ucast_mgr);
  }
}

}  // namespace
}  // namespace ibverify::opensm

// OpenSM refuses a plug-in that was built against the headers of another version.
extern "C" {
osm_event_plugin_t osm_event_plugin = {OSM_VERSION, ibverify::opensm::Create,
                                       ibverify::opensm::Destroy, ibverify::opensm::Report};
}
