// From the files that describe a subnet to one Fabric.
#pragma once

#include <optional>
#include <vector>

#include "src/fabric/fabric.h"
#include "src/formats/input/read_documents.h"
#include "src/formats/topology/switch_settings.h"

namespace ibverify {

// Takes the documents of cabling and of unicast routing. Gives nothing if there are none, and notes
// in `sources` the files that were set aside. `lmc` is the hosts', where the user gives it. Throws
// InputError if the files disagree, are stale or leave something out.
std::optional<Fabric> AssembleFabric(Documents& documents, std::vector<SourceFile>& sources,
                                     std::optional<unsigned> lmc = std::nullopt);

// Records in `fabric.modes` and `fabric.adaptive_routing` what the settings turn on.
void ApplyAdaptiveSettings(const AdaptiveSettings& settings, Fabric& fabric);

}  // namespace ibverify
