#include "verify/report/html/fabric_section.h"

#include <absl/strings/escaping.h>
#include <nettle/sha2.h>

#include "src/fabric/input_error.h"
#include "verify/report/html/drawing.h"
#include "verify/report/html/embedded.h"
#include "verify/report/html/fabric_data.h"
#include "verify/routing/survey/route_survey.h"

namespace ibverify {
namespace {

// By switch port; empty without tables.
std::vector<uint32_t> RoutesByPort(const Fabric& fabric) {
  if (!fabric.unicast || SwitchWithUnknownTables(fabric) != kNone) return {};
  std::vector<uint32_t> routes;
  try {
    const RouteSurvey survey(fabric);
    for (const LinkLoad& load : survey.loads) routes.push_back(load.routes);
  } catch (const InputError&) {
    // Incomplete path SLs stop a command that judges routes. Any other just gets no heat map.
  }
  return routes;
}

}  // namespace

std::string AddFabric(Element section, const Fabric& fabric, const Report& report,
                      const PlacedFindings& findings) {
  const FabricView view{.fabric = fabric,
                        .report = report,
                        .findings = findings,
                        .layout = LayOut(fabric.topology),
                        .heat = LinkHeat(fabric.topology, RoutesByPort(fabric))};
  DrawFabric(section, view);
  return fmt::format(
      "<script type=\"application/json\" id=\"fabric-data\">{}</script>\n"
      "<script type=\"module\">{}</script>\n",
      FabricData(view), kScript);
}

std::string ScriptHashSource() {
  sha256_ctx hash;
  sha256_init(&hash);
  sha256_update(&hash, kScript.size(), reinterpret_cast<const uint8_t*>(kScript.data()));
  std::string digest(SHA256_DIGEST_SIZE, '\0');
  sha256_digest(&hash, digest.size(), reinterpret_cast<uint8_t*>(digest.data()));
  return fmt::format("'sha256-{}'", absl::Base64Escape(digest));
}

}  // namespace ibverify
