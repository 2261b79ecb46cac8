#include "src/formats/health/health.h"

#include "src/formats/input/scanner.h"

namespace ibverify {

std::optional<size_t> ErrorCounterNamed(std::string_view name) {
  Scanner scan(name);
  if (!scan.Word(name) || !scan.AtEnd()) return std::nullopt;
  const auto is = [name](std::string_view known) { return SameWord(name, known); };
  for (size_t i = 0; i < kErrorCounters.size(); ++i) {
    if (is(kErrorCounters[i].name) || is(kErrorCounters[i].old_name)) return i;
  }
  return std::nullopt;
}

}  // namespace ibverify
