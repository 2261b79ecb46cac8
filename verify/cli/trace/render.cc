#include <fmt/format.h>

#include <algorithm>

#include "verify/cli/trace/journey.h"
#include "verify/report/printable.h"

namespace ibverify {
namespace {

// Deeper branches are not indented further.
constexpr unsigned kMaxIndent = 32;

std::string Heading(const Topology& topology, const Journey& journey) {
  std::string heading = fmt::format("from {} to {}", topology.PortName(journey.source),
                                    IsMlid(journey.lid) ? fmt::format("{}", Mlid{journey.lid})
                                                        : topology.LidName(Lid{journey.lid}));
  if (!journey.sls.empty()) heading += fmt::format(" on SL {}", fmt::join(journey.sls, " or "));
  return heading;
}

std::string Crossing(const Topology& topology, const Journey& journey, const Hop& hop) {
  const Port& exit = topology.port(hop.exit);
  const std::string lead = IsMlid(journey.lid)
                               ? std::string(2 * std::min(hop.depth, kMaxIndent), ' ')
                               : fmt::format("{:2}  ", hop.depth + 1);
  if (exit.number == 0) return fmt::format("{}{} port 0", lead, topology.NodeName(exit.node));
  return lead + topology.PortName(hop.exit) +
         (exit.cabled() ? " -> " + topology.PortName(exit.peer) : "");
}

std::string Details(const Topology& topology, const Hop& hop) {
  const Port& exit = topology.port(hop.exit);
  std::string details;
  if (exit.cabled() && exit.rate != LinkRate()) details += "  " + Name(exit.rate);
  if (!hop.vls.empty()) details += fmt::format("  VL {}", fmt::join(hop.vls, " or "));
  if (!hop.remark.empty()) details += fmt::format("  ({})", hop.remark);
  return details;
}

}  // namespace

std::string RenderJourney(const Topology& topology, const Journey& journey) {
  std::vector<std::string> crossings;
  size_t width = 0;
  for (const Hop& hop : journey.hops) {
    width =
        std::max(width, crossings.emplace_back(Printable(Crossing(topology, journey, hop))).size());
  }
  std::string text = Printable(Heading(topology, journey)) + "\n";
  for (size_t i = 0; i < crossings.size(); ++i) {
    const std::string details = Details(topology, journey.hops[i]);
    text += fmt::format("  {:{}}{}\n", crossings[i], details.empty() ? 1 : width, details);
  }
  for (const std::string& note : journey.notes) text += Printable(note) + "\n";
  return text + (journey.arrives() ? "" : "FAIL  ") + Printable(journey.summary) + "\n";
}

}  // namespace ibverify
