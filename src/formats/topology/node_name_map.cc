#include "src/formats/topology/node_name_map.h"

#include "src/formats/input/read_documents.h"
#include "src/formats/input/scanner.h"

namespace ibverify {

Topology ApplyNodeNameMap(const Topology& topology, const std::string& path) {
  return topology.Edited([&](std::span<Node> nodes, std::span<Port>) {
    ReadTextFile(path, [&](LineReader& lines) {
      for (std::string_view line; lines.Next(line);) {
        if (line.starts_with('#')) continue;
        Scanner scanner(line);
        Guid guid{};
        std::string_view name;
        if (!scanner.Hex(guid) ||
            !(scanner.Take("\"") ? scanner.Until("\"", name) : scanner.Word(name))) {
          lines.Fail("expected a GUID and a quoted name");
        }
        if (const NodeId id = topology.FindNode(guid); id != kNone) nodes[id].description = name;
      }
    });
  });
}

}  // namespace ibverify
