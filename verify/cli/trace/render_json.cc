#include <nlohmann/json.hpp>

#include "verify/cli/trace/journey.h"
#include "verify/report/printable.h"

namespace ibverify {
namespace {

using Json = nlohmann::ordered_json;

Json PortJson(const Topology& topology, PortId id) {
  const Port& port = topology.port(id);
  const Lid lid = topology.IsSwitch(port.node) ? topology.PortsOf(port.node)[0].lid : port.lid;
  Json json;
  json["name"] = Printable(topology.node(port.node).description);
  json["guid"] = fmt::format("{}", port.guid);
  json["port"] = port.number;
  json["lid"] = Raw(lid);
  return json;
}

Json HopJson(const Topology& topology, const Hop& hop) {
  const Port& exit = topology.port(hop.exit);
  Json json;
  json["depth"] = hop.depth;
  json["from"] = PortJson(topology, hop.exit);
  if (exit.cabled()) json["to"] = PortJson(topology, exit.peer);
  if (exit.cabled() && exit.rate != LinkRate()) json["rate"] = Name(exit.rate);
  if (!hop.vls.empty()) json["vls"] = hop.vls;
  if (!hop.remark.empty()) json["remark"] = hop.remark;
  return json;
}

}  // namespace

std::string RenderJourneyJson(const Topology& topology, const Journey& journey) {
  Json json;
  json["schema"] = 1;
  json["verdict"] = journey.arrives() ? "pass" : "fail";
  json["fate"] = journey.fate;
  json["summary"] = Printable(journey.summary);
  json["from"] = PortJson(topology, journey.source);
  if (journey.destination != kNone) json["to"] = PortJson(topology, journey.destination);
  json["dlid"] = journey.lid;
  if (!journey.sls.empty()) json["sls"] = journey.sls;
  json["hops"] = Json::array();
  for (const Hop& hop : journey.hops) json["hops"].push_back(HopJson(topology, hop));
  for (const std::string& note : journey.notes) json["notes"].push_back(Printable(note));
  return json.dump(2) + "\n";
}

}  // namespace ibverify
