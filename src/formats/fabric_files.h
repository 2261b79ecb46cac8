// From the files that describe a subnet to one Fabric.
#pragma once

#include <optional>
#include <vector>

#include "src/fabric/fabric.h"
#include "src/formats/input/read_documents.h"
#include "src/formats/topology/switch_settings.h"

namespace ibverify {

// Every format of cabling and of unicast routing.
std::vector<Format> FabricFormats();

// Takes their documents. Gives nothing if there are none, and notes in
// `sources` the files that yielded to others. Throws InputError if the files
// disagree or leave something out.
std::optional<Fabric> AssembleFabric(Documents& documents, std::vector<SourceFile>& sources);

// Records in `fabric.modes` and `fabric.adaptive_routing` what the settings turn on.
void ApplyAdaptiveSettings(const AdaptiveSettings& settings, Fabric& fabric);

}  // namespace ibverify
