// OpenSM's C headers, made fit for C++.
#pragma once

// This comes first, as the layout of OpenSM's structures depends on it.
#include <opensm/osm_config.h>

// They include these, which must not see the macro below.
#include <cstdio>
#include <cstdlib>
#include <cstring>

// This header alone does not say that it is C.
#include <complib/cl_qmap.h>
extern "C" {
#include <complib/cl_nodenamemap.h>
}

// A member of osm_event_plugin_t is named `delete`.
#define delete delete_plugin  // NOLINT
#include <opensm/osm_opensm.h>
#undef delete

#include <opensm/osm_mcast_mgr.h>
#include <opensm/osm_switch.h>
#include <opensm/osm_ucast_cache.h>
#include <opensm/osm_version.h>

namespace ibverify::opensm {

// Calls `visit(Item&)` for each item of one of OpenSM's maps. `Item` must start with its map item.
template <class Item, class Visit>
void ForEachItem(const cl_qmap_t& map, Visit visit) {
  for (cl_map_item_t* item = cl_qmap_head(&map); item != cl_qmap_end(&map);
       item = cl_qmap_next(item)) {
    visit(*reinterpret_cast<Item*>(item));
  }
}

}  // namespace ibverify::opensm
