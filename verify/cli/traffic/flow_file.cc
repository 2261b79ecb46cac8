#include "verify/cli/traffic/flow_file.h"

#include "src/fabric/input_error.h"
#include "src/formats/input/read_documents.h"
#include "src/formats/input/scanner.h"
#include "verify/trace/port_finder.h"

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

bool Split(std::string_view line, std::string_view& from, std::string_view& to) {
  Scanner scanner(line);
  bool separated = true;
  if (TakeQuoted(scanner, from)) {
    if (!scanner.Take("->")) scanner.Maybe(",");
  } else if (!scanner.Until("->", from) && !scanner.Until(",", from)) {
    separated = false;
    if (!scanner.Word(from)) return false;
  }
  if (TakeQuoted(scanner, to)) return scanner.AtEnd();
  if (!separated) return scanner.Word(to) && scanner.AtEnd();
  to = Trim(scanner.rest());
  return !from.empty() && !to.empty();
}

}  // namespace

std::vector<Flow> ReadFlowFile(const std::string& path, const Topology& topology) {
  const PortFinder finder(topology);
  std::vector<Flow> flows;
  ReadTextFile(path, [&](LineReader& lines) {
    const auto host = [&](std::string_view name) {
      PortId port = kNone;
      try {
        port = finder.Find(name);
      } catch (const InputError& error) {
        lines.Fail(error.what());
      }
      if (topology.IsSwitch(topology.port(port).node)) {
        lines.Fail(fmt::format("{} is a switch, and flows run between hosts", name));
      }
      return port;
    };
    for (std::string_view line, from, to; lines.Next(line);) {
      line = WithoutComment(line);
      if (line.empty()) continue;
      if (!Split(line, from, to)) lines.Fail("expected a source and a destination");
      if (flows.size() == kMaxFlows) lines.Fail(fmt::format("over {} flows", kMaxFlows));
      const Flow flow{host(from), host(to)};
      if (flow.from != flow.to) flows.push_back(flow);
    }
  });
  if (flows.empty()) throw InputError(path, "it has no flow between two hosts");
  return flows;
}

}  // namespace ibverify
