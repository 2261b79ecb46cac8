// What the drawing and the script's data are both made from.
#pragma once

#include "src/fabric/fabric.h"
#include "verify/report/html/layout.h"
#include "verify/report/html/link_heat.h"
#include "verify/report/html/placed_findings.h"

namespace ibverify {

struct FabricView {
  const Fabric& fabric;
  const Report& report;
  const PlacedFindings& findings;
  FabricLayout layout;
  LinkHeat heat;
};

}  // namespace ibverify
