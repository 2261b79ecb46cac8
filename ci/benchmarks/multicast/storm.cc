// Times a storm of solicited-node joins, each distributed before the next.
//
// usage: storm RADIX JOINS    on a three-level tree
#include <ctime>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/generate/shapes.h"
#include "src/multicast/multicast_manager.h"
#include "src/routing/router.h"

namespace ibverify {
namespace {

double CpuSeconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void Main(unsigned radix, unsigned joins) {
  const Topology tree = AssignLids(Pgft(FatTreeShape(3, radix)));
  const UnicastTables routes = Route(tree).tables;
  const auto hosts = Random(1).Shuffled(std::vector(tree.hosts().begin(), tree.hosts().end()));

  double start = CpuSeconds();
  MulticastManager manager(tree, routes, {});
  fmt::print("{} hosts: planning the spanning trees takes {:.3f} s of CPU, once\n", hosts.size(),
             CpuSeconds() - start);
  // The first storm is the one that counts; the others show what more groups cost.
  for (unsigned storm = 0, group = 0; storm < 10; ++storm) {
    start = CpuSeconds();
    uint64_t mads = 0;
    for (unsigned join = 0; join < joins; ++join, ++group) {
      manager.groups().Join(
          {{0xFF12'601B'FFFF'0000, 0x1'FF00'0000U + group}, hosts[group % hosts.size()]});
      for (; const auto request = manager.distributor().Next(); ++mads) {
        manager.distributor().OnResponse(request->to, request->mad);
      }
    }
    const double seconds = CpuSeconds() - start;
    if (storm != 0 && storm != 2 && storm != 9) continue;
    fmt::print("{} joins, up to {} groups: {:.3f} s of CPU, {:.1f} us a join, {} MADs\n", joins,
               group, seconds, 1e6 * seconds / joins, mads);
  }
}

}  // namespace
}  // namespace ibverify

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::print(stderr, "usage: storm RADIX JOINS\n");
    return 2;
  }
  ibverify::Main(std::stoi(argv[1]), std::stoi(argv[2]));
}
