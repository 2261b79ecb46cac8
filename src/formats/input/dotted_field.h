// The `Name:......value` lines that infiniband-diags print.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "src/formats/input/scanner.h"

namespace ibverify {

struct DottedField {
  std::string_view name;
  Scanner value;
};

inline std::optional<DottedField> SplitDotted(std::string_view line) {
  const size_t dots = line.find("..");
  if (dots == std::string_view::npos) return std::nullopt;
  std::string_view name = line.substr(0, dots);
  if (name.ends_with(':')) name.remove_suffix(1);
  if (name.empty() || std::ranges::any_of(name, IsBlank)) return std::nullopt;
  const size_t value = std::min(line.find_first_not_of('.', dots), line.size());
  return DottedField{name, Scanner(line.substr(value))};
}

}  // namespace ibverify
