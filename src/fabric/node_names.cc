#include "src/fabric/node_names.h"

namespace ibverify {

SwitchName SplitSwitchName(std::string_view description) {
  constexpr std::string_view kPrefix = "MF0;";
  const size_t colon = description.rfind(':');
  if (!description.starts_with(kPrefix) || colon == std::string_view::npos ||
      colon == kPrefix.size()) {
    return {description, {}};
  }
  const size_t slash = description.find('/', colon);
  return {description.substr(kPrefix.size(), colon - kPrefix.size()),
          slash == std::string_view::npos ? "" : description.substr(slash + 1)};
}

std::string ShortName(std::string_view description) {
  const auto [chassis, chip] = SplitSwitchName(description);
  std::string name(chassis);
  if (!chip.empty() && chip != "U1") name.append("/").append(chip);
  return name;
}

}  // namespace ibverify
