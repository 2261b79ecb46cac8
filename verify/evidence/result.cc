#include "verify/evidence/result.h"

#include <algorithm>

namespace ibverify {

Result Skipped(std::string reason) { return {.reason = std::move(reason)}; }

Result Judged(std::vector<Witness> witnesses, Status otherwise) {
  Result result{.status = witnesses.empty() ? Status::kPass : otherwise};
  for (const Witness& witness : witnesses) result.violations += witness.violations;
  std::ranges::stable_sort(witnesses, std::greater(), &Witness::violations);
  result.witnesses = std::move(witnesses);
  return result;
}

std::string Grouped(uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", Grouped(number / 1000), number % 1000);
}

std::string Count(uint64_t count, std::string_view noun, std::string_view plural) {
  if (count != 1 && !plural.empty()) return fmt::format("{} {}", Grouped(count), plural);
  return fmt::format("{} {}{}", Grouped(count), noun, count == 1 ? "" : "s");
}

}  // namespace ibverify
