// One switch's forwarding table as a file gives it, and what its readers share.
#pragma once

#include <bitset>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/fabric/ids.h"
#include "src/formats/input/format.h"

namespace ibverify {

struct LftDump {
  struct Owner {
    Lid lid;
    Guid port;
    uint64_t line;
  };

  std::string file;
  uint64_t first_line = 0;
  uint64_t last_line = 0;
  Guid guid{};
  Lid switch_lid = kNoLid;          // Where the heading gives it.
  std::optional<Lid> top;           // Likewise.
  std::vector<PortNum> ports;       // By LID, up to the last row.
  bool closed = false;              // Something after its rows shows that it is whole.
  bool routes_known_lids = false;   // Its writer leaves out LIDs that no port has.
  uint64_t further_table_line = 0;  // Where a second private table starts, which was not read.
  std::vector<Owner> owners;        // Whose each LID is, where the rows say.
};

// Collects the tables of one file.
class LftCollector {
 public:
  // Four times the switches of a fat tree that fills the LID space.
  static constexpr size_t kMaxTables = 16'384;

  LftCollector(LineReader& lines, Documents& documents) : lines_(lines), documents_(documents) {}

  // Ends any table before it.
  LftDump& Start(Guid guid);
  void End(bool closed);
  LftDump* table() { return table_ ? &*table_ : nullptr; }
  uint64_t row_count() const { return row_count_; }
  size_t table_count() const { return table_count_; }

  // The last line is a row. kNoRoute stands for an entry that is listed as empty.
  void AddRow(Lid lid, PortNum port);

  // Rows differ little. Once a reader has understood one, those that share its
  // first bytes, but for the four digits of the LID and the three of the port
  // that end at `after_port`, need no more parsing.
  void LearnRow(std::string_view row, size_t after_port);
  void LearnEmptyRow(std::string_view row);
  // After AddRow(), takes all such rows that follow.
  void AddLearntRows();

 private:
  struct Shape {
    Shape() = default;  // Matches nothing.
    Shape(std::string_view row, size_t size, size_t port_at);

    __uint128_t mask = 0;
    __uint128_t bytes = 1;
  };

  size_t AddRowsLike(std::span<const uint8_t> text, size_t length, size_t first_lid);

  LineReader& lines_;
  Documents& documents_;
  std::optional<LftDump> table_;
  std::vector<PortNum> ports_ = std::vector<PortNum>(1 << 16, kNoRoute);
  std::bitset<1 << 16> listed_empty_;
  size_t end_lid_ = 0;  // One past the highest LID listed.
  uint64_t row_count_ = 0;
  size_t table_count_ = 0;
  Shape routed_;
  Shape empty_;
  size_t port_at_ = 0;
  // By LID: its four digits as an earlier table had them, or a value that no four bytes have.
  std::vector<uint64_t> lid_texts_;
};

}  // namespace ibverify
