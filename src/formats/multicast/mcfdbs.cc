// Switch 0x0002c90000200000
// LID    : Out Port(s)
// 0xC000 : 0x001  0x00A
#include <fmt/format.h>

#include "src/formats/input/scanner.h"
#include "src/formats/multicast/mft_rows.h"

namespace ibverify {
namespace {

constexpr std::string_view kColumns = "LID : Out Port(s)";

bool TakeHeading(Scanner& scan, Guid& guid) {
  return scan.Take("Switch") && scan.PrefixedHex(guid) && scan.AtEnd();
}

bool Starts(std::string_view text) {
  Scanner scan(text);
  Guid guid{};
  return TakeHeading(scan, guid) && scan.NextLine() && scan.Take(kColumns);
}

void ReadRow(Scanner scan, LineReader& lines, MftRows& rows) {
  uint64_t number = 0;
  if (!scan.PrefixedHex(number) || !scan.Take(":") || scan.AtEnd()) {
    lines.Fail("expected an MLID and its ports, such as '0xC000 : 0x001 0x00A'");
  }
  rows.StartRow(number);
  while (!scan.AtEnd()) {
    if (!scan.PrefixedHex(number)) lines.Fail("expected a port in hex, such as 0x00A");
    rows.AddPort(number);
  }
}

void Read(LineReader& lines, Documents& documents) {
  MftRows rows(lines, /*omits_empty_tables=*/true);
  for (std::string_view line; lines.Next(line);) {
    Scanner scan(line);
    Guid guid{};
    uint16_t mlid = 0;
    if (Scanner(line).PrefixedHex(mlid)) {
      ReadRow(scan, lines, rows);
    } else if (TakeHeading(scan, guid)) {
      rows.StartSwitch(guid);
      if (!lines.Next(line) || !Scanner(line).Take(kColumns)) {
        lines.Fail(fmt::format("expected '{}' under the switch's heading", kColumns));
      }
    } else if (Scanner(line).Take(kColumns)) {
      lines.Fail("these columns follow no switch's heading");
    } else {
      lines.Skip();
    }
  }
  // A file without trees holds a banner at most.
  if (rows.empty()) lines.ContinueSection();
  documents.Add(std::move(rows).Finish());
}

}  // namespace

Format McfdbsFormat() {
  return {.name = "mcfdbs",
          .starts = Starts,
          .read = Read,
          .file_names = {"*.mcfdbs"},
          .read_by_name = true};
}

std::string FormatMcfdbs(const Topology& topology, const MulticastTables& tables) {
  std::vector<std::string> rows(topology.switch_count());
  for (const Mlid mlid : tables.Mlids()) {
    NodeId last = kNone;
    for (const MftBit bit : tables.Bits(mlid)) {
      const auto row = std::back_inserter(rows[bit.at]);
      if (std::exchange(last, bit.at) != bit.at) fmt::format_to(row, "\n{} :", mlid);
      fmt::format_to(row, " 0x{:03X} ", bit.port);
    }
  }
  std::string text;
  for (NodeId at = 0; at < rows.size(); ++at) {
    if (rows[at].empty()) continue;
    text += fmt::format("\nSwitch {}\nLID    : Out Port(s){}\n", topology.node(at).guid, rows[at]);
  }
  return text;
}

}  // namespace ibverify
