#include "src/formats/write/description.h"

#include <algorithm>

namespace ibverify {

std::string DumpedDescription(const Node& node) {
  constexpr size_t kNodeDescriptionBytes = 64;
  std::string text = node.description.substr(0, kNodeDescriptionBytes);
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return text;
}

}  // namespace ibverify
