#include "verify/trace/render.h"

#include <fmt/format.h>

#include <algorithm>

#include "src/fabric/multicast/multicast_tables.h"
#include "verify/evidence/result.h"
#include "verify/forwarding/port_list.h"
#include "verify/report/printable.h"

namespace ibverify {
namespace {

// Deeper branches are not indented further.
constexpr unsigned kMaxIndent = 32;
constexpr size_t kMostForksShown = 40;
constexpr size_t kMostFailuresShown = 8;
constexpr size_t kMostRoutesListed = 256;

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

// "spine-0, spine-1, spine-2 and 15 more"
std::string NextNodes(const Topology& topology, const Fork& fork) {
  constexpr size_t kMostNamed = 3;
  std::vector<NodeId> nodes;
  fork.ports.ForEach([&](PortNum port) {
    const PortId exit = topology.PortOf(fork.at, port);
    const NodeId next = exit == kNone ? kNone : topology.Neighbour(exit);
    if (next != kNone && std::ranges::count(nodes, next) == 0) nodes.push_back(next);
  });
  std::string text;
  for (const NodeId node : std::span(nodes).first(std::min(nodes.size(), kMostNamed))) {
    text += (text.empty() ? "" : ", ") + topology.NodeName(node);
  }
  return nodes.size() > kMostNamed ? fmt::format("{} and {} more", text, nodes.size() - kMostNamed)
                                   : text;
}

std::string RenderForks(const Topology& topology, std::vector<Fork> forks) {
  if (forks.empty()) return "";
  const size_t all = forks.size();
  if (all > kMostForksShown) {
    std::stable_partition(forks.begin(), forks.end(),
                          [](const Fork& fork) { return !fork.failing.empty(); });
    forks.resize(kMostForksShown);
    std::ranges::stable_sort(forks, {}, &Fork::depth);
  }
  std::string text = "branches:\n";
  for (Fork& fork : forks) {
    const bool entry_is_empty = fork.ports.Has(kNoRoute);
    fork.ports.Remove(kNoRoute);
    fork.failing.Remove(kNoRoute);
    std::string line =
        fmt::format("  {:2}  {} {} -> {}", fork.depth + 1, topology.NodeName(fork.at),
                    PortList(fork.ports), NextNodes(topology, fork));
    if (!fork.failing.empty()) line += fmt::format("  (can fail by {})", PortList(fork.failing));
    if (entry_is_empty) line += "  (its static entry is empty)";
    text += Printable(line) + "\n";
  }
  if (all == forks.size()) return text;
  return text +
         fmt::format("  and {}\n", Count(all - forks.size(), "more switch", "more switches"));
}

// "a port 1 -> leaf-0 -> b port 1: delivered in 2 hops"
std::string OneLine(const Topology& topology, const Journey& journey) {
  std::string line = topology.PortName(journey.source);
  for (const Hop& hop : journey.hops) {
    const NodeId at = topology.port(hop.exit).node;
    if (hop.depth > 0 && journey.arrives()) line += " -> " + topology.NodeName(at);
  }
  return Printable(fmt::format("{}  {} -> {}: {}", journey.arrives() ? "    " : "FAIL", line,
                               topology.PortName(journey.destination), journey.summary)) +
         "\n";
}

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
  text += RenderForks(topology, journey.forks);
  for (const std::string& note : journey.notes) text += Printable(note) + "\n";
  return text + (journey.arrives() ? "" : "FAIL  ") + Printable(journey.summary) + "\n";
}

}  // namespace

std::string RenderJourneys(const Topology& topology, std::span<const Journey> journeys) {
  if (journeys.size() == 1) return RenderJourney(topology, journeys.front());
  std::string lines;
  std::string failures;
  size_t failed = 0;
  for (const Journey& journey : journeys) {
    failed += !journey.arrives();
    if (!journey.arrives() && failed <= kMostFailuresShown) {
      failures += "\n" + RenderJourney(topology, journey);
    }
    if (journeys.size() <= kMostRoutesListed ||
        (!journey.arrives() && failed <= kMostRoutesListed)) {
      lines += OneLine(topology, journey);
    }
  }
  return fmt::format("{}{}{}{}\n", lines, failures, failed > 0 ? "\nFAIL  " : "",
                     Summary(journeys));
}

}  // namespace ibverify
