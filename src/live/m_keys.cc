#include "src/live/m_keys.h"

#include "src/formats/input/read_documents.h"

namespace ibverify {
namespace {

void ReadRows(const std::string& path, std::string_view expected,
              const std::function<bool(Scanner&)>& row) {
  constexpr uint64_t kMaxLines = 4'000'000;
  ReadTextFile(path, [&](LineReader& lines) {
    for (std::string_view line; lines.Next(line);) {
      if (lines.line_number() > kMaxLines)
        lines.Fail("the file has more lines than any fabric needs");
      Scanner scanner(line);
      if (!row(scanner) || !scanner.AtEnd()) lines.Fail(fmt::format("expected {}", expected));
    }
  });
}

}  // namespace

uint64_t MKeys::Of(Guid port_guid) const {
  const auto found = by_port_guid.find(port_guid);
  return found == by_port_guid.end() ? common : found->second;
}

uint64_t MKeys::Behind(Guid port_guid, PortNum port) const {
  const auto found = neighbours.find({port_guid, port});
  return found == neighbours.end() ? common : Of(found->second);
}

MKeys ReadMKeyFiles(const std::string& folder) {
  MKeys keys;
  ReadRows(folder + "/guid2mkey", "0xGUID 0xKEY", [&](Scanner& scanner) {
    Guid guid{};
    return scanner.PrefixedHex(guid) && scanner.PrefixedHex(keys.by_port_guid[guid]);
  });
  ReadRows(folder + "/neighbors", "0xGUID:PORT 0xGUID:PORT", [&](Scanner& scanner) {
    std::pair<Guid, PortNum> near;
    PortNum far_port = 0;
    return scanner.PrefixedHex(near.first) && scanner.Take(":") && scanner.Decimal(near.second) &&
           scanner.PrefixedHex(keys.neighbours[near]) && scanner.Take(":") &&
           scanner.Decimal(far_port);
  });
  return keys;
}

}  // namespace ibverify
