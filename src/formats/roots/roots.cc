#include "src/formats/roots/roots.h"

#include "src/fabric/input_error.h"
#include "src/formats/input/read_documents.h"
#include "src/formats/input/scanner.h"

namespace ibverify {

Roots ReadRoots(const std::string& path, const Topology& topology) {
  Roots roots;
  ReadTextFile(path, [&](LineReader& lines) {
    for (std::string_view line; lines.Next(line);) {
      std::string_view word;
      if (!Scanner(line.substr(0, line.find('#'))).Word(word)) continue;
      Scanner digits(word);
      Guid guid{};
      if (!digits.Hex(guid) || !digits.AtEnd()) {
        lines.Fail("expected the GUID of a switch, such as 0x0002c90000200000");
      }
      const NodeId node = topology.FindNode(guid);
      if (topology.IsSwitch(node)) {
        roots.switches.push_back(node);
      } else if (node != kNone || topology.FindPort(guid) != kNone) {
        lines.Fail(fmt::format("{} is the GUID of an adapter, not of a switch", guid));
      } else {
        ++roots.absent;
      }
    }
  });
  if (roots.switches.empty()) throw InputError(path, "it names no switch of this fabric");
  return roots;
}

}  // namespace ibverify
