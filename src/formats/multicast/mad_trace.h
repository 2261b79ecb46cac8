// The MFT Sets in OpenSM's log or in a capture of InfiniBand traffic.
#pragma once

#include <string>

#include "src/fabric/multicast/mft_trace.h"
#include "src/fabric/topology.h"
#include "src/formats/input/input.h"

namespace ibverify {

// Tells the two apart by content. A capture names switches by LID or by a
// directed route from `sm`, the subnet manager's port; a log needs neither
// `topology` nor `sm`. Throws InputError.
MftTrace ReadMftTrace(const std::string& path, const Topology& topology, PortId sm = kNone);

MftTrace ReadCapturedMftSets(Input& input, const Topology& topology, PortId sm);

}  // namespace ibverify
