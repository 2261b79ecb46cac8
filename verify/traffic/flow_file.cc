#include "verify/traffic/flow_file.h"

#include "src/fabric/input_error.h"
#include "src/formats/input/read_documents.h"
#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

constexpr size_t kMaxFlows = 50'000'000;

std::string_view WithoutComment(std::string_view line) {
  bool quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    quoted ^= line[i] == '"';
    if (!quoted && line[i] == '#' && (i == 0 || IsBlank(line[i - 1]))) return line.substr(0, i);
  }
  return line;
}

bool TakeQuoted(Scanner& scanner, std::string_view& name) {
  return scanner.Take("\"") && scanner.Until("\"", name);
}

// The commas of a host list's brackets separate nothing.
bool UntilComma(Scanner& scanner, std::string_view& text) {
  const std::string_view rest = scanner.rest();
  bool in_brackets = false;
  for (size_t i = 0; i < rest.size(); ++i) {
    in_brackets = rest[i] == '[' || (in_brackets && rest[i] != ']');
    if (in_brackets || rest[i] != ',') continue;
    text = Trim(rest.substr(0, i));
    scanner = Scanner(rest.substr(i + 1));
    return true;
  }
  return false;
}

bool Split(std::string_view line, std::string_view& from, std::string_view& to) {
  Scanner scanner(line);
  bool separated = true;
  if (TakeQuoted(scanner, from)) {
    if (!scanner.Take("->")) scanner.Maybe(",");
  } else if (!scanner.Until("->", from) && !UntilComma(scanner, from)) {
    separated = false;
    if (!scanner.Word(from)) return false;
  }
  if (TakeQuoted(scanner, to)) return scanner.AtEnd();
  if (!separated) return scanner.Word(to) && scanner.AtEnd();
  to = Trim(scanner.rest());
  return !from.empty() && !to.empty();
}

}  // namespace

std::vector<PortId> FindHosts(const PortFinder& finder, const Topology& topology,
                              std::string_view name) {
  std::vector<PortId> ports = finder.FindAll(name);
  for (const PortId port : ports) {
    if (!topology.IsSwitch(topology.port(port).node)) continue;
    throw InputError(topology.PortName(port) + " is a switch, and flows run between hosts");
  }
  return ports;
}

std::vector<Flow> ReadFlowFile(const std::string& path, const Topology& topology) {
  const PortFinder finder(topology);
  std::vector<Flow> flows;
  ReadTextFile(path, [&](LineReader& lines) {
    const auto hosts = [&](std::string_view name) {
      try {
        return FindHosts(finder, topology, name);
      } catch (const InputError& error) {
        lines.Fail(error.what());
      }
    };
    for (std::string_view line, from, to; lines.Next(line);) {
      line = WithoutComment(line);
      if (line.empty()) continue;
      if (!Split(line, from, to)) lines.Fail("expected a source and a destination");
      const std::vector<PortId> sources = hosts(from);
      const std::vector<PortId> destinations = hosts(to);
      if (flows.size() + sources.size() * destinations.size() > kMaxFlows) {
        lines.Fail(fmt::format("over {} flows", kMaxFlows));
      }
      for (const PortId source : sources) {
        for (const PortId destination : destinations) {
          if (source != destination) flows.push_back({source, destination});
        }
      }
    }
  });
  if (flows.empty()) throw InputError(path, "it has no flow between two hosts");
  return flows;
}

}  // namespace ibverify
