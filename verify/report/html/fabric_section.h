// The part of the page in which the fabric can be explored.
#pragma once

#include <string>

#include "src/fabric/fabric.h"
#include "verify/report/html/placed_findings.h"
#include "verify/report/markup.h"

namespace ibverify {

// Draws a fabric that has a switch, and returns the <script> elements that must end the page's
// body. With tables, it follows every route for the heat map: O(switches x LIDs).
std::string AddFabric(Element section, const Fabric& fabric, const Report& report,
                      const PlacedFindings& findings);

// The source expression with which a content security policy allows that script and no other.
std::string ScriptHashSource();

}  // namespace ibverify
