// The repeated measurements that perf.bandwidth and perf.latency carry.
//
// Each has a Table named "samples", even when it is skipped because no floor was given.
// It has one row per set-up and message size, sorted by set-up and then by size.
// A row's values are its repeated runs, so rows differ in length. Its columns
// are {"set-up", UNIT}. A label is the set-up, " @ ", and the size in bytes:
//
//   RDMA Write BW, mlx5_0, IB, RC, MTU 4096, 1 QP, TX depth 128 @ 65536 B
//
// The rows of one set-up form one curve. Baselines store labels, so their
// wording is a stored format.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "src/formats/perftest/run.h"
#include "verify/evidence/result.h"

namespace ibverify {

inline constexpr std::string_view kSamplesTable = "samples";
inline constexpr std::string_view kBandwidthUnit = "Gb/s";
inline constexpr std::string_view kLatencyUnit = "usec";

struct SampleLabel {
  std::string setup;
  uint64_t bytes = 0;

  std::string Text() const;
  static std::optional<SampleLabel> Parse(std::string_view text);
};

class SampleTable {
 public:
  explicit SampleTable(std::string_view unit) : unit_(unit) {}

  // A run that failed, and a row that is not real, are no samples.
  void Add(const PerftestRun& run);
  Table Build() const;

 private:
  void Add(const std::string& setup, const PerftestRun& run, double PerftestRow::*figure);

  std::string unit_;
  std::map<std::string, std::map<uint64_t, std::vector<double>>> samples_;
};

// Null if the result has none.
const Table* FindSamples(const Result& result);

// Gives the result one Table "curve: SET-UP" for each set-up among its samples,
// in place of any that it had. Rows are message sizes, with the geometric mean
// of the runs and, if `baseline` has all those sizes, of the baseline's.
void AttachCurves(Result& result, const Table* baseline);

}  // namespace ibverify
