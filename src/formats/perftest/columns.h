// The heading of perftest's table, which differs with the version and the options.
#pragma once

#include <vector>

#include "src/formats/perftest/fields.h"

namespace ibverify::perftest {

class Columns {
 public:
  static bool IsHeading(std::string_view text);

  // Throws InputError on a unit that perftest does not print.
  Columns(std::string_view heading, const LineReader& lines);

  // False of a heading that was cut short.
  bool HasFigures() const {
    return Has(Figures::kAverage) || Has(Figures::kMeanTime) || Has(Figures::kMedianTime);
  }
  bool Has(Figures::Role role) const;

  // Leaves `scan` at whatever was printed straight after the last figure.
  std::optional<PerftestRow> TakeRow(Scanner& scan, const LineReader& lines) const;

 private:
  std::vector<Figures::Role> roles_;
  double unit_ = kGigabits;
};

}  // namespace ibverify::perftest
