#include <fmt/format.h>

#include "src/fabric/input_error.h"
#include "verify/cli/options/area_options.h"

namespace ibverify {
namespace {

// "SymbolErrorCounter=10", or "all=10" for the counters that have no limit of their own.
ErrorLimits ParseErrorLimits(const std::vector<std::string>& values) {
  ErrorLimits limits;
  std::optional<uint64_t> for_all;
  for (const std::string& value : values) {
    Scanner scan(value);
    do {
      std::string_view name;
      uint64_t limit = 0;
      if (!scan.Until("=", name) || !scan.Decimal(limit)) {
        throw InputError(fmt::format("--error-limit takes COUNTER=NUMBER, not '{}'", value));
      }
      const std::optional<size_t> counter = ErrorCounterNamed(name);
      if (!counter && !SameWord(name, "all")) {
        std::string names = "all";
        for (const ErrorCounter& known : kErrorCounters) names += fmt::format(", {}", known.name);
        throw InputError(fmt::format("--error-limit: '{}' is none of {}", name, names));
      }
      (counter ? limits[*counter] : for_all) = limit;
    } while (scan.Take(",") || !scan.AtEnd());
  }
  for (std::optional<uint64_t>& limit : limits) {
    if (!limit) limit = for_all;
  }
  return limits;
}

}  // namespace

std::vector<Option> HealthOptionList() {
  return {
      {.name = "--since",
       .value = "EVIDENCE",
       .help =
           "Compare error counters with those of an earlier snapshot, reading or ibdiagnet folder"},
      {.name = "--error-limit",
       .value = "COUNTER=N",
       .help = "Allow an error counter, or all, to rise by N on each port; may be repeated",
       .repeats = true}};
}

HealthOptions ParseHealthOptions(const Arguments& arguments) {
  return {.since = arguments.Text("--since"),
          .reading_order = arguments.All("EVIDENCE"),
          .error_limits = ParseErrorLimits(arguments.All("--error-limit"))};
}

}  // namespace ibverify
