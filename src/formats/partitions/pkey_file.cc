// ibverify pkeys 1
// sm lid 1
// port 0x0002c90000200000 3 capacity 64 can both enforces both table 0xffff 0x0000 0x8001
// end 2
#include "src/formats/partitions/pkey_file.h"

#include <fmt/format.h>

#include "src/formats/snapshot/record_file.h"

namespace ibverify {
namespace {

constexpr RecordFile kFile{"ibverify pkeys", 1};

bool TakeEnforcement(Scanner& scanner, Enforcement& enforcement) {
  std::string_view word;
  const std::optional<Enforcement> named =
      scanner.Word(word) ? EnforcementNamed(word) : std::nullopt;
  enforcement = named.value_or(Enforcement());
  return named.has_value();
}

bool ReadRecord(Scanner& scanner, PKeyTables& tables) {
  if (scanner.Take("sm lid")) return scanner.Decimal(tables.sm_lid);
  std::pair<Guid, PortNum> name;
  PortPKeys port;
  if (!(scanner.Take("port") && scanner.PrefixedHex(name.first) && scanner.Decimal(name.second) &&
        scanner.Take("capacity") && scanner.Decimal(port.capacity) && scanner.Take("can") &&
        TakeEnforcement(scanner, port.can_enforce) && scanner.Take("enforces") &&
        TakeEnforcement(scanner, port.enforces) && scanner.Take("table"))) {
    return false;
  }
  for (PKey key = 0; scanner.PrefixedHex(key);) port.table.push_back(key);
  return port.table.size() <= port.capacity && tables.ports.emplace(name, std::move(port)).second;
}

void Read(LineReader& lines, Documents& documents) {
  PKeyTables tables;
  kFile.Read(
      lines, [&](Scanner& scanner) { return ReadRecord(scanner, tables); },
      [&] {
        tables.file = lines.name();
        documents.Add(std::exchange(tables, {}));
      });
}

}  // namespace

Format PKeyFileFormat() {
  return {.name = kFile.heading,
          .starts = [](std::string_view text) { return kFile.Starts(text); },
          .read = Read,
          .file_names = {kPKeyFileName}};
}

std::string FormatPKeyFile(const PKeyTables& tables) {
  std::string text = fmt::format("sm lid {}\n", tables.sm_lid);
  for (const auto& [name, port] : tables.ports) {
    fmt::format_to(std::back_inserter(text),
                   "port {} {} capacity {} can {} enforces {} table {:#06x}\n", name.first,
                   name.second, port.capacity, Name(port.can_enforce), Name(port.enforces),
                   fmt::join(port.table, " "));
  }
  return kFile.Framed(text);
}

}  // namespace ibverify
