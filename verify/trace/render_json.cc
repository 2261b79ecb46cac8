#include <nlohmann/json.hpp>

#include "verify/report/printable.h"
#include "verify/trace/render.h"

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

Json NumbersOf(const PortNumSet& ports) {
  Json json = Json::array();
  ports.ForEach([&](PortNum port) { json.push_back(port); });
  return json;
}

Json ForkJson(const Topology& topology, const Fork& fork) {
  Json json;
  json["depth"] = fork.depth;
  json["switch"] = PortJson(topology, topology.PortOf(fork.at, 0));
  json["static_port"] = fork.static_port;
  json["ports"] = NumbersOf(fork.ports);
  json["failing"] = NumbersOf(fork.failing);
  return json;
}

void AddJourney(const Topology& topology, const Journey& journey, Json& json) {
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
  for (const Fork& fork : journey.forks) json["branches"].push_back(ForkJson(topology, fork));
}

}  // namespace

std::string RenderJourneysJson(const Topology& topology, std::span<const Journey> journeys) {
  Json json;
  json["schema"] = 1;
  AddJourney(topology, WorstOf(journeys), json);
  if (journeys.size() > 1) {
    json["summary"] = Summary(journeys);
    for (const Journey& journey : journeys) {
      AddJourney(topology, journey, json["routes"].emplace_back());
    }
  }
  return json.dump(2) + "\n";
}

}  // namespace ibverify
