#include "src/formats/host_list/host_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <tuple>

#include "src/fabric/ids.h"

namespace ibverify {
namespace {

constexpr std::string_view kSeparators = ", \t\r\n";
constexpr size_t kLongestName = 255;
constexpr size_t kMostDigits = 18;  // Any such number, and the next one, fits in 64 bits.

void LimitCount(uint64_t names) {
  if (names <= Raw(kMaxUnicastLid)) return;
  throw std::invalid_argument(fmt::format("it stands for more than {} names", Raw(kMaxUnicastLid)));
}

[[noreturn]] void Malformed() {
  throw std::invalid_argument("a range is written like [1-4] or [08-10,15]");
}

bool Take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

uint64_t TakeNumber(std::string_view& text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || static_cast<size_t>(end - text.begin()) > kMostDigits) Malformed();
  text = {end, text.end()};
  return number;
}

// Takes "08-10,15]" off `text`.
std::vector<std::string> TakeRanges(std::string_view& text) {
  std::vector<std::string> numbers;
  do {
    const size_t before = text.size();
    const uint64_t first = TakeNumber(text);
    const size_t width = before - text.size();
    const uint64_t last = Take(text, '-') ? TakeNumber(text) : first;
    if (last < first) Malformed();
    LimitCount(numbers.size() + 1 + (last - first));
    for (uint64_t n = first; n <= last; ++n) numbers.push_back(fmt::format("{:0{}}", n, width));
  } while (Take(text, ','));
  if (!Take(text, ']')) Malformed();
  return numbers;
}

// Every name of `names`, followed by every one of `endings`.
void Extend(std::vector<std::string>& names, const std::vector<std::string>& endings) {
  LimitCount(names.size() * endings.size());
  std::vector<std::string> longer;
  for (const std::string& name : names) {
    for (const std::string& ending : endings) {
      if (name.size() + ending.size() > kLongestName) {
        throw std::invalid_argument(fmt::format("a name is longer than {} bytes", kLongestName));
      }
      longer.push_back(name + ending);
    }
  }
  names = std::move(longer);
}

// Takes one pattern off `text`, up to the next separator outside brackets.
std::vector<std::string> TakePattern(std::string_view& text) {
  std::vector<std::string> names{""};
  while (!text.empty() && kSeparators.find(text.front()) == std::string_view::npos) {
    if (Take(text, ']')) Malformed();
    if (Take(text, '[')) {
      Extend(names, TakeRanges(text));
      continue;
    }
    const std::string_view plain = text.substr(0, text.find_first_of("[], \t\r\n"));
    Extend(names, {std::string(plain)});
    text.remove_prefix(plain.size());
  }
  return names;
}

struct NumberedName {
  std::string_view prefix;
  std::string_view digits;  // Empty if the name does not end in a number.
  uint64_t number = 0;

  // Shorter numbers first: 9 then stands next to 10, and 01 next to 02.
  auto Order() const { return std::tuple(prefix, digits.size(), number); }
};

NumberedName Split(std::string_view name) {
  const size_t start = name.find_last_not_of("0123456789") + 1;
  std::string_view digits = name.substr(start);
  if (digits.empty() || digits.size() > kMostDigits) return {.prefix = name};
  return {
      .prefix = name.substr(0, start), .digits = name.substr(start), .number = TakeNumber(digits)};
}

// "1-3,7", for sorted names with one prefix.
std::string Ranges(std::span<const NumberedName> names) {
  std::string text;
  for (size_t first = 0, last = 0; first < names.size(); first = ++last) {
    const size_t width = names[first].digits.size();
    while (last + 1 < names.size() &&
           names[last + 1].digits == fmt::format("{:0{}}", names[last].number + 1, width)) {
      ++last;
    }
    text += fmt::format("{}{}", first == 0 ? "" : ",", names[first].digits);
    if (last != first) text += fmt::format("-{}", names[last].digits);
  }
  return text;
}

}  // namespace

std::vector<std::string> ExpandHostList(std::string_view list) {
  std::vector<std::string> all;
  for (size_t start = 0; (start = list.find_first_not_of(kSeparators)) != std::string_view::npos;) {
    list.remove_prefix(start);
    const std::vector<std::string> names = TakePattern(list);
    LimitCount(all.size() + names.size());
    all.insert(all.end(), names.begin(), names.end());
  }
  return all;
}

std::string CompressHostList(std::vector<std::string> names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::vector<NumberedName> split;
  split.reserve(names.size());
  for (const std::string& name : names) split.push_back(Split(name));
  std::ranges::sort(split, {}, &NumberedName::Order);

  std::string list;
  for (auto first = split.begin(), end = first; first != split.end(); first = end) {
    end = std::find_if(first + 1, split.end(), [&](const NumberedName& other) {
      return first->digits.empty() || other.prefix != first->prefix;
    });
    if (first != split.begin()) list += ',';
    list += first->prefix;
    list += end - first == 1 ? std::string(first->digits) : "[" + Ranges({first, end}) + "]";
  }
  return list;
}

}  // namespace ibverify
