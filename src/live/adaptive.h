// Asks switches whether they route adaptively, or by private tables.
#pragma once

#include "src/formats/topology/switch_settings.h"
#include "src/live/discovery.h"

namespace ibverify {

// Lists the switches of which something is known. No switch need have these vendor
// attributes, so one that does not answer for them is no silence.
AdaptiveSettings ReadAdaptiveSettings(MadPort& port, const Discovery& fabric);

}  // namespace ibverify
