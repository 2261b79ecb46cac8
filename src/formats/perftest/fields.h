// The pieces that perftest's text and JSON have in common.
#pragma once

#include <optional>
#include <string_view>

#include "src/formats/input/line_reader.h"
#include "src/formats/input/scanner.h"
#include "src/formats/perftest/run.h"

namespace ibverify::perftest {

// "RDMA_Write BW Test" and "RDMA_Write_BW_Test" both give "RDMA Write BW".
std::optional<std::string> ParseTitle(std::string_view line);

// Reads a line such as "Mtu : 4096[B]", if it holds settings that we keep.
bool ReadSettings(std::string_view line, PerftestSetup& setup);

// Like Scanner::Decimal. "inf" and "-nan" match too.
bool TakeReal(Scanner& scan, double& value);

// Each is the number of 10^9 bit/s in one of the unit. "MB/sec" always meant MiB/sec.
inline constexpr double kMebibytes = 8.0 * (1 << 20) / 1e9;
inline constexpr double kGigabits = 1;

// The figures of a row as they were printed.
class Figures {
 public:
  enum Role : uint8_t { kBytes, kIterations, kAverage, kRate, kMedianTime, kMeanTime, kOther };

  void Set(Role role, double value);
  bool Has(Role role) const { return values_[role].has_value(); }

  // The unit in which the average equals size x message rate, within rounding
  // and a factor of `slack`. Empty if neither unit fits, or both do.
  std::optional<double> InferUnit(double slack) const;

  // Needs a size, iterations and an average or a time. `unit` is that of the average.
  PerftestRow Row(double unit, const LineReader& lines) const;

 private:
  bool AreReal() const;
  double RateInGigabits(double rate) const { return *values_[kBytes] * rate * 8e-3; }
  bool Fits(double unit, double slack) const;

  std::optional<double> values_[kOther + 1];
  std::optional<double> unreal_;  // The first figure that nothing could have measured.
};

// "file:line: text", for the last line read.
std::string Located(const LineReader& lines, std::string_view text);

}  // namespace ibverify::perftest
