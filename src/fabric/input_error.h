// The one error that users cause and can mend. Commands exit 2 on it.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace ibverify {

// Bad usage, or evidence that is unreadable, cut short or contradictory.
class InputError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
  InputError(std::string_view file, std::string_view cause)
      : runtime_error(fmt::format("{}: {}", file, cause)) {}
  InputError(std::string_view file, uint64_t line, std::string_view cause)
      : runtime_error(fmt::format("{}:{}: {}", file, line, cause)) {}
};

}  // namespace ibverify
