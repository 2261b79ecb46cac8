// Runs properties on kernel code, and turns what they find into a requirement's result.
#pragma once

#include <functional>
#include <span>

#include "hw_tests/driver/case.h"
#include "verify/evidence/result.h"

namespace ibverify::driver {

struct Property {
  std::string_view name;
  std::function<void(Case&)> run;
};

struct SearchOptions {
  uint64_t seed = 1;
  int cases = 10'000;  // For each property.
  bool shrink = true;
};

// Stops at the first property that fails. The witnesses are its shrunk case, under the
// property's name as their key, and a shrunk case of each known fault that was met.
Result Search(Kernel& kernel, std::span<const Property> properties, const SearchOptions& options);

}  // namespace ibverify::driver
