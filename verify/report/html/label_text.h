// A node's name as a drawing shows it, and the room that it takes.
#pragma once

#include <string>

namespace ibverify {

inline constexpr size_t kLongestLabel = 28;  // In letters.
inline constexpr double kLabelHeight = 15;

struct LabelText {
  // Cuts the middle out of a long name, as similar names differ at their ends.
  explicit LabelText(const std::string& name);

  std::string text;
  double length = 0;  // In the style sheet's font for labels.
};

}  // namespace ibverify
