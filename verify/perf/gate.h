// The throughput gate: holds repeated perftest runs against those of a baseline.
//
// perf.bandwidth and perf.latency carry a Table named "samples", even when they
// are skipped for want of a floor. It has one row per set-up and message size,
// sorted by set-up and then by size. A row's values are its repeated runs, so
// rows differ in length. Its columns are {"set-up", UNIT}, where UNIT is "Gb/s"
// or "usec". A label is the set-up, " @ ", and the size in bytes:
//
//   RDMA_Write BW, mlx5_0, IB, RC, MTU 4096, 1 QP, TX depth 128 @ 65536 B
//
// The rows of one set-up form one curve. Baselines store labels, so their
// wording is a stored format.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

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

// Sets the status, witnesses and summary of perf.bandwidth or perf.latency,
// keeping the findings of any floor. It passes only if every row of the baseline
// was measured again and is unchanged. A row that regressed, is too noisy to
// tell or was not measured is a witness of a failure, as is having nothing to
// compare. With no samples on either side it changes nothing.
//
// Adds the metrics `compared`, `regressed`, `too_noisy` and, if a row is too
// noisy, `runs_needed`. Throws InputError on a sample that is not positive.
void ApplyThroughputGate(Result& result, const Table& baseline_samples);

}  // namespace ibverify
