// Multicast mlids [0xc000-0xc3ff] of switch Lid 2 guid 0x0002c90000200000 (leaf-0):
//      Ports: 0 1 2 3 4 5 6 7 8           or       MLid       Port Mask
//  MLid                                           0xc000      0106
// 0xc000        x x           x
// 1 valid mlids dumped
#include <algorithm>

#include "src/formats/input/scanner.h"
#include "src/formats/multicast/mft_rows.h"

namespace ibverify {
namespace {

constexpr std::string_view kOpening = "Multicast mlids [";
constexpr size_t kMlidWidth = 6;
constexpr size_t kFirstColumn = 12;
constexpr size_t kMaskDigits = 4;

bool Starts(std::string_view text) { return Scanner(text).Take(kOpening); }

class Reader {
 public:
  explicit Reader(LineReader& lines) : lines_(lines), rows_(lines, /*omits_empty_tables=*/false) {}

  MftDump Read() && {
    for (std::string_view line; lines_.Next(line);) {
      uint16_t mlid = 0;
      if (Starts(line)) {
        ReadHeading(Scanner(line));
      } else if (Scanner(line).PrefixedHex(mlid)) {
        ReadRow(mlid, line);
      } else if (!open_ || !(ReadTrailer(Scanner(line)) || ReadColumns(line))) {
        lines_.Skip();
      }
    }
    RequireClosed();
    return std::move(rows_).Finish();
  }

 private:
  void RequireClosed() const {
    if (open_) lines_.Fail("a multicast table is cut short: its 'mlids dumped' line is missing");
  }

  void ReadHeading(Scanner scan) {
    RequireClosed();
    Mlid first{};
    Guid guid{};
    if (!scan.Take(kOpening) || !scan.Hex(first) || !scan.SkipPast("guid") || !scan.Hex(guid)) {
      lines_.Fail("expected a range of MLIDs and the switch's GUID");
    }
    if (first != kFirstMlid) lines_.Fail("the table is partial: dump it without a range of MLIDs");
    rows_.StartSwitch(guid);
    open_ = true;
    masks_ = false;
    columns_ = row_count_ = 0;
  }

  bool ReadColumns(std::string_view line) {
    Scanner scan(line);
    if (scan.Take("Ports:")) {
      for (unsigned digit = 0; scan.Decimal(digit);) ++columns_;
      return true;
    }
    if (scan.Take("MLid")) {
      masks_ = scan.Take("Port Mask");
      return true;
    }
    // The ruler of tens, whose digits run on past '9' above 99 ports.
    const bool ruler = columns_ == 0 && scan.Take("0") && scan.Take("1");
    return ruler || Scanner(line).Take("Switch multicast mlid capability");
  }

  bool ReadTrailer(Scanner scan) {
    uint64_t count = 0;
    if (!scan.Decimal(count) || !scan.Maybe("valid") || !scan.Take("mlids dumped")) return false;
    if (count != row_count_) {
      lines_.Fail(fmt::format("the table has {} rows, not {}", row_count_, count));
    }
    open_ = false;
    return true;
  }

  void ReadRow(uint16_t mlid, std::string_view line) {
    if (!open_) lines_.Fail("this row follows no switch's heading");
    rows_.StartRow(mlid);
    ++row_count_;
    if (masks_) return ReadMasks(Trim(line.substr(std::min(kMlidWidth, line.size()))));
    for (size_t column = kMlidWidth; column < line.size(); ++column) {
      if (line[column] == ' ') continue;
      const size_t port = (column - kFirstColumn) / 2;
      const bool in_grid = column >= kFirstColumn && column % 2 == 0 && port < columns_;
      if (!in_grid || (line[column] != 'x' && line[column] != 'X')) {
        lines_.Fail("the marks do not line up with the ports; keep the spacing, or dump with -n");
      }
      rows_.AddPort(port);
    }
  }

  // The lowest ports come first.
  void ReadMasks(std::string_view digits) {
    for (size_t offset = 0; offset == 0 || offset < digits.size(); offset += kMaskDigits) {
      Scanner scan(digits.substr(offset, kMaskDigits));
      uint16_t mask = 0;
      if (scan.rest().size() != kMaskDigits || !scan.Hex(mask) || !scan.AtEnd()) {
        lines_.Fail("expected port masks of four hex digits each");
      }
      for (unsigned bit = 0; bit < kPortsPerPosition; ++bit) {
        if (mask >> bit & 1) rows_.AddPort(offset / kMaskDigits * kPortsPerPosition + bit);
      }
    }
  }

  LineReader& lines_;
  MftRows rows_;
  bool open_ = false;
  bool masks_ = false;
  size_t columns_ = 0;
  uint64_t row_count_ = 0;
};

}  // namespace

Format IbrouteMulticastFormat() {
  return {.name = "ibroute -M", .starts = Starts, .read = [](LineReader& lines, Documents& found) {
            found.Add(Reader(lines).Read());
          }};
}

}  // namespace ibverify
