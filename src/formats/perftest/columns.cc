#include "src/formats/perftest/columns.h"

#include <fmt/core.h>

#include <algorithm>

namespace ibverify::perftest {
namespace {

Figures::Role RoleOf(std::string_view name) {
  constexpr std::pair<std::string_view, Figures::Role> kRoles[] = {
      {"BW average", Figures::kAverage},
      {"MsgRate", Figures::kRate},
      {"t_typical", Figures::kMedianTime},
      {"t_avg", Figures::kMeanTime}};
  for (const auto& [known, role] : kRoles) {
    Scanner scan(name);
    if (scan.Take(known) && scan.AtEnd()) return role;
  }
  return Figures::kOther;
}

}  // namespace

bool Columns::IsHeading(std::string_view text) {
  Scanner scan(text);
  return scan.Take("#bytes") && scan.Maybe("#sl") && scan.Take("#iterations") &&
         (scan.Take("BW peak") || scan.Take("t_min") || scan.Take("t_avg"));
}

Columns::Columns(std::string_view heading, const LineReader& lines) : roles_{Figures::kBytes} {
  Scanner scan(heading);
  if (scan.Take("#bytes") && scan.Take("#sl")) roles_.push_back(Figures::kOther);
  scan.Take("#iterations");
  roles_.push_back(Figures::kIterations);
  for (std::string_view name, unit;;) {
    if (scan.Take("tps average")) roles_.push_back(Figures::kOther);
    if (!(scan.Until("[", name) && scan.Until("]", unit))) return;
    const Figures::Role role = roles_.emplace_back(RoleOf(name));
    Scanner of(unit);
    if (role == Figures::kAverage && (of.Take("MB/s") || of.Take("MiB/s"))) {
      unit_ = kMebibytes;
    } else if (role != Figures::kOther && !of.Take(role == Figures::kAverage ? "Gb/s"
                                                   : role == Figures::kRate  ? "Mpps"
                                                                             : "usec")) {
      lines.Fail(fmt::format("'{}' is no unit that perftest gives {} in", unit, name));
    }
  }
}

bool Columns::Has(Figures::Role role) const { return std::ranges::count(roles_, role) > 0; }

std::optional<PerftestRow> Columns::TakeRow(Scanner& scan, const LineReader& lines) const {
  Figures figures;
  double value = 0;
  for (const Figures::Role role : roles_) {
    if (!TakeReal(scan, value)) return std::nullopt;
    figures.Set(role, value);
  }
  if (Scanner more = scan; !HasFigures() || TakeReal(more, value)) return std::nullopt;
  return figures.Row(unit_, lines);
}

}  // namespace ibverify::perftest
