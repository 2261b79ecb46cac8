#include "src/formats/health/health.h"

#include "src/formats/input/scanner.h"

namespace ibverify {

std::optional<size_t> ErrorCounterNamed(std::string_view name) {
  const auto is = [name](std::string_view known) {
    Scanner scan(name);
    return scan.Take(known) && scan.AtEnd();
  };
  for (size_t i = 0; i < kErrorCounters.size(); ++i) {
    if (is(kErrorCounters[i].name) || is(kErrorCounters[i].old_name)) return i;
  }
  return std::nullopt;
}

}  // namespace ibverify
