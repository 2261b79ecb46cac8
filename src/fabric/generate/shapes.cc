#include "src/fabric/generate/shapes.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "src/fabric/generate/wiring.h"
#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

constexpr unsigned kMaxLevels = 8;

// In floating point, so that an absurd shape cannot overflow.
double Product(std::span<const unsigned> factors) {
  return std::accumulate(factors.begin(), factors.end(), 1.0, std::multiplies<>());
}

void RequireLidsFor(double ports) {
  if (ports > Raw(kMaxUnicastLid)) {
    throw InputError(
        fmt::format("this shape needs {:.0f} LIDs, and a subnet has {}", ports, kMaxUnicastLid));
  }
}

void RequirePositive(std::span<const unsigned> sizes) {
  if (sizes.empty() || std::ranges::count(sizes, 0U) > 0) {
    throw InputError("every size must be at least 1");
  }
}

void RequireLevels(size_t levels) {
  if (levels == 0 || levels > kMaxLevels) {
    throw InputError(fmt::format("a tree has 1 to {} levels", kMaxLevels));
  }
}

double NodesAtLevel(const PgftShape& shape, size_t level) {
  return Product(std::span(shape.up).first(level)) * Product(std::span(shape.down).subspan(level));
}

void Validate(const PgftShape& shape) {
  RequireLevels(shape.down.size());
  if (shape.up.size() != shape.down.size() || shape.parallel.size() != shape.down.size()) {
    throw InputError("the down, up and parallel lists need one entry for each level");
  }
  for (const auto* sizes : {&shape.down, &shape.up, &shape.parallel}) RequirePositive(*sizes);
  if (shape.up[0] != 1) {
    throw InputError("the up list must start with 1: a host's second parent is in another subnet");
  }
  double lids = NodesAtLevel(shape, 0) * shape.parallel[0];
  for (size_t level = 1; level <= shape.down.size(); ++level) lids += NodesAtLevel(shape, level);
  RequireLidsFor(lids);
}

// The switches that are already there have the handles 0 to `switches` - 1.
void AddHosts(Wiring& wiring, unsigned switches, unsigned hosts_per_switch) {
  for (Wiring::Handle at = 0; at < switches; ++at) {
    for (unsigned n = 0; n < hosts_per_switch; ++n) wiring.Connect(at, wiring.AddHost());
  }
}

}  // namespace

// A node's index is a mixed-radix number. Going up a level swaps one digit:
// "which child" becomes "which parent".
Topology Pgft(const PgftShape& given) {
  PgftShape shape = given;
  if (shape.parallel.empty()) shape.parallel.assign(shape.down.size(), 1);
  Validate(shape);
  Wiring wiring;
  std::vector<Wiring::Handle> below(NodesAtLevel(shape, 0));
  for (Wiring::Handle& host : below) host = wiring.AddHost();
  for (size_t i = 0; i < shape.down.size(); ++i) {
    const size_t stride = Product(std::span(shape.up).first(i));
    std::vector<Wiring::Handle> level(NodesAtLevel(shape, i + 1));
    for (size_t n = 0; n < level.size(); ++n) {
      level[n] = wiring.AddSwitch(fmt::format("L{}_{}", i + 1, n));
      const size_t first_child = n % stride + n / (stride * shape.up[i]) * stride * shape.down[i];
      for (size_t child = 0; child < shape.down[i]; ++child) {
        for (unsigned cable = 0; cable < shape.parallel[i]; ++cable) {
          wiring.Connect(level[n], below[first_child + child * stride]);
        }
      }
    }
    below = std::move(level);
  }
  return wiring.Build();
}

PgftShape FatTreeShape(unsigned levels, unsigned radix) {
  RequireLevels(levels);
  if (radix < 2 || radix % 2 != 0) throw InputError("the radix must be even and at least 2");
  PgftShape shape{.down = std::vector(levels, radix / 2), .up = std::vector(levels, radix / 2)};
  shape.down.back() = radix;
  shape.up.front() = 1;
  return shape;
}

Topology Torus(const std::vector<unsigned>& sizes, unsigned hosts_per_switch) {
  RequirePositive(sizes);
  RequireLidsFor(Product(sizes) * (hosts_per_switch + 1.0));
  const unsigned switches = Product(sizes);
  Wiring wiring;
  for (unsigned at = 0; at < switches; ++at) {
    std::vector<unsigned> position;
    for (unsigned rest = at; const unsigned size : sizes) {
      position.push_back(rest % size);
      rest /= size;
    }
    wiring.AddSwitch(fmt::format("S{}", fmt::join(position, "_")));
  }
  AddHosts(wiring, switches, hosts_per_switch);
  for (unsigned stride = 1; const unsigned size : sizes) {
    for (unsigned at = 0; at < switches; ++at) {
      if (at / stride % size + 1 < size) {
        wiring.Connect(at, at + stride);
      } else if (size > 2) {
        wiring.Connect(at, at - (size - 1) * stride);
      }
    }
    stride *= size;
  }
  return wiring.Build();
}

Topology Ring(unsigned switches, unsigned hosts_per_switch) {
  return Torus({switches}, hosts_per_switch);
}

Topology Dragonfly(unsigned switches_per_group, unsigned global_cables_per_switch,
                   unsigned hosts_per_switch) {
  const unsigned factors[] = {switches_per_group, global_cables_per_switch};
  RequirePositive(factors);
  RequireLidsFor((Product(factors) + 1) * switches_per_group * (hosts_per_switch + 1.0));
  const unsigned groups = Product(factors) + 1;
  const unsigned switches = groups * switches_per_group;
  Wiring wiring;
  for (unsigned at = 0; at < switches; ++at) {
    wiring.AddSwitch(fmt::format("G{}_{}", at / switches_per_group, at % switches_per_group));
  }
  AddHosts(wiring, switches, hosts_per_switch);
  for (unsigned at = 0; at < switches; ++at) {
    for (unsigned peer = at + 1; peer % switches_per_group != 0; ++peer) wiring.Connect(at, peer);
  }
  const auto gateway = [&](unsigned from, unsigned to) {
    return from * switches_per_group + (to - (to > from)) / global_cables_per_switch;
  };
  for (unsigned a = 0; a < groups; ++a) {
    for (unsigned b = a + 1; b < groups; ++b) wiring.Connect(gateway(a, b), gateway(b, a));
  }
  return wiring.Build();
}

}  // namespace ibverify
