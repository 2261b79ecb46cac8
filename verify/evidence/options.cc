#include "verify/evidence/options.h"

#include <absl/strings/numbers.h>

#include <cmath>

#include "src/fabric/input_error.h"

namespace ibverify {

void Arguments::Add(std::string_view name, std::string value) {
  values_[std::string(name)].push_back(std::move(value));
}

const std::vector<std::string>& Arguments::All(std::string_view name) const {
  static const std::vector<std::string> kNothing;
  const auto found = values_.find(name);
  return found == values_.end() ? kNothing : found->second;
}

std::optional<std::string> Arguments::Text(std::string_view name) const {
  return Has(name) ? std::optional(All(name).back()) : std::nullopt;
}

std::optional<uint64_t> Arguments::Whole(std::string_view name, uint64_t most) const {
  if (!Has(name)) return std::nullopt;
  uint64_t number = 0;
  if (!absl::SimpleAtoi(*Text(name), &number) || number > most) {
    throw InputError(name, fmt::format("'{}' is not a whole number{}", *Text(name),
                                       most == UINT64_MAX ? "" : fmt::format(" up to {}", most)));
  }
  return number;
}

std::optional<double> Arguments::Real(std::string_view name) const {
  if (!Has(name)) return std::nullopt;
  double number = 0;
  if (!absl::SimpleAtod(*Text(name), &number) || !std::isfinite(number)) {
    throw InputError(name, fmt::format("'{}' is not a number", *Text(name)));
  }
  return number;
}

}  // namespace ibverify
