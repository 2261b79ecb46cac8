// The parts of a managed switch's node description.
#pragma once

#include <string>
#include <string_view>

namespace ibverify {

// A managed switch describes each of its chips as "MF0;CHASSIS:MODEL/CHIP".
struct SwitchName {
  std::string_view chassis;  // The name that its operator gave it.
  std::string_view chip;     // "U1", or "L16/U2" in a director.
};
// Any other description is all `chassis`. The result points into `description`.
SwitchName SplitSwitchName(std::string_view description);

// "leaf-1" for "MF0;leaf-1:MQM9700/U1", and "core/L16/U2" for
// "MF0;core:MCS8500/L16/U2". Any other description is returned as it is.
std::string ShortName(std::string_view description);

}  // namespace ibverify
