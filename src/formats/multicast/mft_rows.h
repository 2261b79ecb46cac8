// What the readers of multicast tables have in common.
#pragma once

#include <bitset>

#include "src/formats/multicast/mft_dump.h"

namespace ibverify {

// Collects the rows of one switch after another, in any order.
class MftRows {
 public:
  MftRows(LineReader& lines, bool omits_empty_tables)
      : lines_(lines), dump_{.file = lines.name(), .omits_empty_tables = omits_empty_tables} {}

  bool empty() const { return dump_.switches.empty(); }

  // Each throws InputError on what no table can hold.
  void StartSwitch(Guid guid);
  void StartRow(uint64_t mlid);
  void AddPort(uint64_t port);

  MftDump Finish() &&;

 private:
  LineReader& lines_;
  MftDump dump_;
  std::bitset<kMlidCount> seen_;
  Mlid mlid_{};
};

}  // namespace ibverify
