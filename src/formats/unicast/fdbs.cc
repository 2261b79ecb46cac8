// opensm.fdbs and ibdiagnet's .fdbs. The LID is hex; the port is decimal, for
// all its leading zeros.
//
//   dump_ucast_routes: Switch 0x0002c90000200000
//   LID    : Port : Hops : Optimal
//   0x0001 : 001  : 01   : yes
//   0x0002 : UNREACHABLE
#include "src/formats/input/scanner.h"
#include "src/formats/unicast/formats.h"
#include "src/formats/unicast/lft_dump.h"

namespace ibverify {
namespace {

bool TakeOpening(Scanner& scanner) {
  return scanner.Maybe("osm_ucast_mgr_") && scanner.Take("dump_ucast_routes: Switch");
}

void ReadRow(std::string_view line, LineReader& lines, LftCollector& tables) {
  Scanner scanner(line);
  Lid lid{};
  PortNum port = kNoRoute;
  const bool has_lid = scanner.Hex(lid) && scanner.Take(":");
  const bool has_port = has_lid && scanner.Decimal(port);
  const size_t after_port = line.size() - scanner.rest().size();
  if (has_port && scanner.Take(":")) {
    tables.LearnRow(line, after_port);
  } else if (has_lid && !has_port && scanner.Take("UNREACHABLE")) {
    tables.LearnEmptyRow(line);
  } else {
    return lines.Reject(
        "the row is cut short or damaged: expected 0xLID : PORT : HOPS, or UNREACHABLE");
  }
  tables.AddRow(lid, port);
  tables.AddLearntRows();
}

void Read(LineReader& lines, Documents& documents) {
  LftCollector tables(lines, documents);
  for (std::string_view line; lines.Next(line);) {
    Scanner scanner(line);
    if (Scanner(line).Take("0x")) {
      if (tables.table() != nullptr && tables.table()->further_table_line != 0) continue;
      ReadRow(line, lines, tables);
    } else if (TakeOpening(scanner)) {
      Guid guid{};
      if (!scanner.Hex(guid) || !scanner.AtEnd()) lines.Fail("the switch's GUID is damaged");
      tables.End(/*closed=*/true);
      // ibdiagnet reads the switches, whose tables may hold stale entries.
      tables.Start(guid).routes_known_lids = Scanner(line).Take("dump");
    } else if (scanner.Take("PLFT_NUM:")) {
      if (!scanner.Take("0") && tables.table() != nullptr) {
        tables.table()->further_table_line = lines.line_number();
      }
    } else if (!scanner.Take("LID : Port")) {
      lines.Skip();
    }
  }
  tables.End(/*closed=*/false);
}

bool Starts(std::string_view text) {
  Scanner scanner(text);
  return TakeOpening(scanner);
}

}  // namespace

Format FdbsFormat() {
  return {.name = "fdbs", .starts = Starts, .read = Read, .file_names = {"*.fdbs"}, .bulky = true};
}

}  // namespace ibverify
