#include "hw_tests/rigs/lab/node_list.h"

#include <fmt/core.h>

#include <stdexcept>

#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

constexpr uint64_t kMostNames = 49'151;

void Limit(uint64_t names) {
  if (names <= kMostNames) return;
  throw std::invalid_argument(fmt::format("it stands for more than {} names", kMostNames));
}

// Takes "08-10,15]" off the scanner.
std::vector<std::string> TakeNumbers(Scanner& scanner) {
  constexpr char kMalformed[] = "a range is written like [1-4] or [08-10,15]";
  std::vector<std::string> numbers;
  do {
    const size_t before = scanner.rest().size();
    uint32_t first = 0;
    if (!scanner.Decimal(first)) throw std::invalid_argument(kMalformed);
    const size_t width = before - scanner.rest().size();
    uint32_t last = first;
    if (scanner.Take("-") && (!scanner.Decimal(last) || last < first)) {
      throw std::invalid_argument(kMalformed);
    }
    Limit(numbers.size() + 1 + (last - first));
    for (uint64_t n = first; n <= last; ++n) numbers.push_back(fmt::format("{:0{}}", n, width));
  } while (scanner.Take(","));
  if (!scanner.Take("]")) throw std::invalid_argument(kMalformed);
  return numbers;
}

}  // namespace

std::vector<std::string> ExpandNodeList(std::string_view pattern) {
  std::vector<std::string> names{""};
  for (size_t open = 0; (open = pattern.find('[')) != std::string_view::npos;) {
    Scanner scanner(pattern.substr(open + 1));
    const std::vector<std::string> numbers = TakeNumbers(scanner);
    Limit(names.size() * numbers.size());
    std::vector<std::string> longer;
    for (const std::string& name : names) {
      for (const std::string& number : numbers) {
        longer.push_back(fmt::format("{}{}{}", name, pattern.substr(0, open), number));
      }
    }
    names = std::move(longer);
    pattern = scanner.rest();
  }
  for (std::string& name : names) name += pattern;
  return names;
}

}  // namespace ibverify
