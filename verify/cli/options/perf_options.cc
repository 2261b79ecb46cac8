#include <absl/strings/numbers.h>

#include <cmath>

#include "src/fabric/input_error.h"
#include "verify/cli/options/area_options.h"

namespace ibverify {
namespace {

Limits ParseLimits(const Arguments& arguments, std::string_view option) {
  Limits limits;
  for (const std::string& given : arguments.All(option)) {
    const size_t colon = given.find(':');
    const bool has_size = colon != std::string::npos;
    uint64_t bytes = 0;
    double limit = 0;
    if ((has_size && !absl::SimpleAtoi(given.substr(0, colon), &bytes)) ||
        !absl::SimpleAtod(given.substr(has_size ? colon + 1 : 0), &limit) ||
        !std::isfinite(limit) || limit <= 0) {
      throw InputError(option,
                       fmt::format("'{}' is neither a positive number nor BYTES:NUMBER", given));
    }
    if (has_size ? limits.by_size.contains(bytes) : limits.overall.has_value()) {
      throw InputError(option, fmt::format("'{}' is a second limit for the same rows", given));
    }
    if (has_size) {
      limits.by_size[bytes] = limit;
    } else {
      limits.overall = limit;
    }
  }
  return limits;
}

}  // namespace

std::vector<Option> PerfOptionList() {
  return {{.name = "--min-gbps",
           .value = "[BYTES:]GBPS",
           .help = "The bandwidth that each perftest or nccl-tests run must reach and keep, or "
                   "have at one message size; for nccl-tests, 8 times its busbw",
           .repeats = true},
          {.name = "--max-usec",
           .value = "[BYTES:]USEC",
           .help = "The highest median latency allowed at each run's smallest "
                   "message size, or at the size given",
           .repeats = true}};
}

PerfOptions ParsePerfOptions(const Arguments& arguments) {
  return {.min_gbps = ParseLimits(arguments, "--min-gbps"),
          .max_usec = ParseLimits(arguments, "--max-usec")};
}

}  // namespace ibverify
