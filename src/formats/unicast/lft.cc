// opensm-lfts.dump, and the near-identical output of ibroute and dump_fts:
//
//   Unicast lids [0-40] of switch Lid 2 guid 0x0002c90000200000 ('leaf'):
//   0x0001 001 # Channel Adapter portguid 0x0002c90000100001: 'node'
//   40 lids dumped
//
// The tools give the range in hex, and count rows in the last line; OpenSM
// repeats the top LID there.
#include "src/formats/input/scanner.h"
#include "src/formats/unicast/formats.h"
#include "src/formats/unicast/lft_dump.h"

namespace ibverify {
namespace {

constexpr std::string_view kOpening = "Unicast lids [";

class Reader {
 public:
  Reader(LineReader& lines, Documents& documents) : lines_(lines), tables_(lines, documents) {}

  void Read() {
    for (std::string_view line; lines_.Next(line);) {
      Scanner scanner(line);
      if (Scanner(line).Take("0x") && tables_.table() != nullptr) {
        ReadRow(line);
      } else if (scanner.Take(kOpening)) {
        ReadHeading(scanner);
      } else if (!scanner.Take("Lid Out") && !scanner.Take("Port Info") && !ReadTrailer(scanner)) {
        lines_.Skip();
      }
    }
    tables_.End(/*closed=*/false);
  }

 private:
  void ReadHeading(Scanner scanner) {
    Lid first{};
    Lid top{};
    Guid guid{};
    std::string_view address;
    counts_rows_ = Scanner(scanner).Take("0x");
    const auto take_lid = [&](Lid& lid) {
      return scanner.PrefixedHex(lid) || scanner.Decimal(lid);
    };
    if (!take_lid(first) || !scanner.Take("-") || !take_lid(top) || !scanner.Take("] of switch") ||
        !scanner.Until("guid", address) || !scanner.Hex(guid) || !scanner.Take("(")) {
      lines_.Fail("the table's heading is cut short or damaged");
    }
    if (first > Lid{1}) lines_.Fail("only part of the table was dumped; give no LID range");
    LftDump& table = tables_.Start(guid);
    table.top = top;
    if (Scanner by_lid(address); by_lid.Take("Lid")) by_lid.Decimal(table.switch_lid);
  }

  void ReadRow(std::string_view line) {
    Scanner scanner(line);
    Lid lid{};
    PortNum port = 0;
    const bool has_lid = scanner.Hex(lid) && !scanner.AtEnd();
    const size_t port_at = line.size() - scanner.rest().size();
    const bool has_port = has_lid && scanner.Decimal(port);
    const size_t after_port = line.size() - scanner.rest().size();
    // `ibroute -n` ends the row here, so only its three digits show a port to be whole.
    const bool whole =
        scanner.Take("#") || scanner.Take(":") || (scanner.AtEnd() && after_port == port_at + 3);
    if (!has_port || !whole)
      return lines_.Reject("the row is cut short or damaged: expected 0xLID PORT");
    tables_.AddRow(lid, port);
    // Every table names the same owners, so the first is enough to hold against the topology.
    if (tables_.table_count() > 1) {
      tables_.LearnRow(line, after_port);
      return tables_.AddLearntRows();
    }
    Guid owner{};
    if (scanner.SkipPast("portguid") && scanner.Hex(owner) && !scanner.AtEnd()) {
      tables_.table()->owners.push_back({lid, owner, lines_.line_number()});
    }
  }

  bool ReadTrailer(Scanner scanner) {
    uint64_t count = 0;
    if (!scanner.Decimal(count) || !scanner.Maybe("valid") || !scanner.Take("lids dumped")) {
      return false;
    }
    if (tables_.table() == nullptr) lines_.Fail("a table ends here, but its heading is missing");
    lines_.ContinueSection();
    if (counts_rows_ && count != tables_.row_count()) {
      lines_.Fail(fmt::format("{} rows were dumped, but {} are here", count, tables_.row_count()));
    }
    tables_.End(/*closed=*/true);
    return true;
  }

  LineReader& lines_;
  LftCollector tables_;
  bool counts_rows_ = false;
};

}  // namespace

Format LftFormat() {
  return {.name = "LFT dump",
          .starts = [](std::string_view text) { return Scanner(text).Take(kOpening); },
          .read = [](LineReader& lines, Documents& documents) { Reader(lines, documents).Read(); },
          .file_names = {"*lfts.dump", "*lfts.txt", "*lfts.out", "dump_fts", "dump_fts*.txt",
                         "dump_fts*.out", "ibroute*.txt", "ibroute*.out"},
          .bulky = true};
}

}  // namespace ibverify
