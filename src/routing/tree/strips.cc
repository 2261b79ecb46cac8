#include "src/routing/tree/strips.h"

#include <algorithm>

namespace ibverify::routing {

std::vector<Strip> Strips(uint32_t first, uint32_t end, uint32_t width) {
  std::vector<Strip> strips;
  for (; first < end; first += width) strips.push_back({first, std::min(width, end - first)});
  return strips;
}

}  // namespace ibverify::routing
