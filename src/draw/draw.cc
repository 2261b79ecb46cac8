#include "src/draw/draw.h"

#include <rapidcheck.h>

namespace ibverify {

uint32_t Draw(uint32_t low, uint32_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<uint64_t>(low, high + uint64_t{1}));
}

}  // namespace ibverify
