#include "src/formats/multicast/mft_rows.h"

#include <algorithm>

namespace ibverify {

void MftRows::StartSwitch(Guid guid) {
  lines_.StartSection();
  dump_.switches.push_back({.guid = guid, .line = lines_.line_number()});
  seen_.reset();
}

void MftRows::StartRow(uint64_t mlid) {
  if (empty()) lines_.Fail("this row follows no switch's heading");
  lines_.ContinueSection();
  if (!IsMlid(mlid)) lines_.Fail(fmt::format("0x{:X} is not a multicast LID", mlid));
  mlid_ = static_cast<Mlid>(mlid);
  if (seen_[IndexOf(mlid_)]) lines_.Fail(fmt::format("the switch has a second row for {}", mlid_));
  seen_[IndexOf(mlid_)] = true;
}

void MftRows::AddPort(uint64_t port) {
  if (port > kMaxPortNum) lines_.Fail(fmt::format("no switch has a port {}", port));
  dump_.switches.back().bits.emplace_back(mlid_, port);
}

MftDump MftRows::Finish() && {
  for (ListedMft& table : dump_.switches) {
    if (!std::ranges::is_sorted(table.bits)) std::ranges::sort(table.bits);
    table.bits.erase(std::unique(table.bits.begin(), table.bits.end()), table.bits.end());
  }
  return std::move(dump_);
}

}  // namespace ibverify
