// The table that nccl-tests prints, whose columns differ with the version and the options.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ibverify::nccl {

// The figures of a collective out of place, or in place.
struct Placement {
  double microseconds = 0;
  double algorithm_bandwidth = 0;  // Both in 10^9 bytes a second.
  double bus_bandwidth = 0;
  bool checked = false;
  std::string fault;  // Empty unless a value was wrong, or a figure is not real.
};

struct Row {
  uint64_t line = 0;
  uint64_t bytes = 0;
  uint64_t elements = 0;
  std::string type;
  std::string operation;  // Empty if the collective reduces nothing.
  int root = -1;
  std::vector<Placement> placements;  // One or two.
};

class Table {
 public:
  static bool IsHeading(std::string_view text);
  // Whether the text starts with a size, a count and one of NCCL's data types.
  static bool StartsRow(std::string_view text);

  explicit Table(std::string_view heading);
  // For rows without their heading. Empty unless the text starts with a whole row.
  static std::optional<Table> Fitting(std::string_view text);

  // Empty if the text is not, or is not yet, a whole row. With `may_lack_in_place`, it may end
  // after the first placement.
  std::optional<Row> Parse(std::string_view text, bool may_lack_in_place = false) const;
  // False if the times are those of the CPU, which the bandwidths do not come from.
  bool times_the_collective() const { return !cpu_time_; }

 private:
  enum Column : uint8_t { kTime, kAlgorithm, kBus, kWrongCount, kLargestError, kOther };

  bool Set(Column column, std::string_view word, Placement& placement) const;

  bool has_root_ = false;
  bool in_milliseconds_ = false;
  bool cpu_time_ = false;
  std::vector<Column> columns_;  // From the first time to the last that is of use.
};

// 0 for a word that names no data type.
int ElementSize(std::string_view type);

}  // namespace ibverify::nccl
