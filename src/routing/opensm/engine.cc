#include "src/routing/opensm/engine.h"

#include <algorithm>
#include <filesystem>

#include "src/fabric/input_error.h"
#include "src/formats/input/output_file.h"
#include "src/formats/write/opensm_dumps.h"
#include "src/routing/opensm/read_subnet.h"
#include "src/routing/router.h"

namespace ibverify::opensm {
namespace {

// The name that ftree gives it, under which MPI launchers and `ibverify traffic` look for it.
std::filesystem::path HostOrderPath(const osm_opensm_t& opensm) {
  return std::filesystem::path(opensm.subn.opt.dump_files_dir) / "opensm-ftree-ca-order.dump";
}

void Log(osm_opensm_t& opensm, osm_log_level_t level, const std::string& text) {
  osm_log(&opensm.log, level, "%s: %s\n", kEngineName, text.c_str());
}

}  // namespace

void RoutingEngine::RouteSubnet() {
  trees_.reset();
  const std::optional<Fabric> previous = std::exchange(routed_, std::nullopt);
  Topology topology = ReadTopology(opensm_.subn);
  Routing routing;
  try {
    routing = Route(topology, {.roots = ReadRootGuids(opensm_.subn, topology),
                               .previous = previous ? &*previous : nullptr});
  } catch (const InputError&) {
    // It would not describe the next engine's tables.
    if (std::error_code ignored; previous) std::filesystem::remove(HostOrderPath(opensm_), ignored);
    throw;
  }
  Log(opensm_, OSM_LOG_INFO,
      previous
          ? fmt::format("rerouted the tree; table entries changed: {}", routing.changed_entries)
          : fmt::format("routed the tree afresh; levels: {}", routing.levels));
  for (const NodeId at : routing.unreached_switches) {
    Log(opensm_, OSM_LOG_ERROR,
        fmt::format(
            "found no route between some hosts and switch {} that is safe from credit loops",
            topology.node(at).guid));
  }
  routed_ = {.topology = std::move(topology),
             .unicast = std::move(routing.tables),
             .ca_order = std::move(routing.ca_order)};
  WriteHostOrder();
}

// A full disk must not cost the fabric its routes.
void RoutingEngine::WriteHostOrder() const {
  try {
    WriteCaOrder(routed_->topology, routed_->ca_order,
                 [&](std::string_view text) { WriteFile(HostOrderPath(opensm_), text); });
  } catch (const InputError& error) {
    Log(opensm_, OSM_LOG_ERROR, error.what());
  }
}

osm_switch_t& RoutingEngine::SwitchOf(NodeId at) const {
  const Guid guid = routed_->topology.node(at).guid;
  osm_switch_t* found = osm_get_switch_by_guid(&opensm_.subn, cl_hton64(Raw(guid)));
  if (found == nullptr) throw std::runtime_error(fmt::format("switch {} has gone", guid));
  return *found;
}

void RoutingEngine::FillTables() const {
  for (NodeId at = 0; at < routed_->topology.switch_count(); ++at) {
    const osm_switch_t& target = SwitchOf(at);
    const std::span<const PortNum> row = routed_->unicast->row(at);
    std::copy_n(row.begin(), std::min<size_t>(row.size(), target.lft_size), target.new_lft);
  }
}

// Every member receives, as with OpenSM's own trees: it does not ask again when a
// send-only member becomes a full one.
void RoutingEngine::BuildTree(osm_mgrp_box_t& groups) {
  if (!routed_) throw std::runtime_error("the subnet is not routed");
  if (!trees_) {
    trees_.emplace(routed_->topology, *routed_->unicast, [this](Mlid, MftBit bit, bool set) {
      if (set) bits_.insert(bit);
      if (!set) bits_.erase(bit);
    });
  }
  cl_qlist_t list;
  cl_qmap_t map;
  const bool listed = osm_mcast_make_port_list_and_map(&list, &map, &groups) == 0;
  std::vector<Member> members;
  for (cl_list_item_t* item = cl_qlist_head(&list); item != cl_qlist_end(&list);
       item = cl_qlist_next(item)) {
    const osm_port_t& port = *reinterpret_cast<osm_mcast_work_obj_t*>(item)->p_port;
    const PortId id = routed_->topology.FindPort(Guid{cl_ntoh64(port.guid)});
    if (id != kNone) members.push_back({id});
  }
  osm_mcast_drop_port_list(&list);
  if (!listed) throw std::bad_alloc();

  const Mlid mlid{groups.mlid};
  for (const Member& member : members) trees_->Update(mlid, member, +1);
  const std::set<MftBit> tree = bits_;
  for (const Member& member : members) trees_->Update(mlid, member, -1);
  osm_purge_mtree(&opensm_.sm, &groups);
  for (const MftBit& bit : tree)
    osm_mcast_tbl_set(&SwitchOf(bit.at).mcast_tbl, groups.mlid, bit.port);
}

}  // namespace ibverify::opensm
