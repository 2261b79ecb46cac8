// opensm-ftree-ca-order.dump: the order of hosts in which shifts meet no congestion.
#pragma once

#include <string>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

struct CaOrderDump {
  std::string file;
  std::vector<Lid> slots;  // 0xFFFF is a DUMMY.
};

// Each slot's host. OpenSM leaves this file behind when ftree gives up, so a
// LID that no host has any more is an idle slot, not an error.
std::vector<PortId> AssembleCaOrder(const std::vector<CaOrderDump>& dumps,
                                    const Topology& topology);

}  // namespace ibverify
