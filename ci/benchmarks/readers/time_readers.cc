// The CPU time that reading each file takes on one core, per byte and per line.
//
// usage: time_readers FILE...     the ratios are to the first
#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

#include "verify/check.h"

namespace {

double BestSeconds(const std::string& path) {
  constexpr int kRuns = 7;
  std::clock_t best = std::numeric_limits<std::clock_t>::max();
  for (int run = 0; run < kRuns; ++run) {
    const std::clock_t start = std::clock();
    const ibverify::Reading reading = ReadDocuments({&path, 1}, ibverify::EvidenceFormats());
    best = std::min(best, std::clock() - start);
  }
  return static_cast<double>(best) / CLOCKS_PER_SEC;
}

uint64_t LineCount(const std::string& path) {
  uint64_t count = 0;
  ibverify::ReadTextFile(path, [&](ibverify::LineReader& lines) {
    for (std::string_view line; lines.Next(line);) ++count;
  });
  return count;
}

}  // namespace

int main(int argc, char** argv) {
  const tbb::global_control one_core(tbb::global_control::max_allowed_parallelism, 1);
  fmt::print("{:<22}{:>9}{:>9}{:>9}{:>9}{:>7}\n", "file", "MB", "ms", "ns/line", "ns/byte",
             "ratio");
  double first = 0;
  for (const std::filesystem::path path : std::span(argv + 1, argv + argc)) {
    const double nanoseconds = 1e9 * BestSeconds(path);
    const double bytes = std::filesystem::file_size(path);
    if (first == 0) first = nanoseconds / bytes;
    fmt::print("{:<22}{:>9.1f}{:>9.1f}{:>9.0f}{:>9.2f}{:>7.1f}\n", path.filename().string(),
               bytes / 1e6, nanoseconds / 1e6, nanoseconds / LineCount(path), nanoseconds / bytes,
               nanoseconds / bytes / first);
  }
}
