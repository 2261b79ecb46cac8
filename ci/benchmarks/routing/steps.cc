// Times the routing step on a series of states of one fabric: afresh, and from the
// tables of the state before.
//
// usage: steps RUNS TOPOLOGY...
#include <algorithm>
#include <chrono>

#include "src/routing/prepare.h"
#include "src/routing/router.h"
#include "verify/check.h"

namespace ibverify {
namespace {

struct Timed {
  Routing routing;
  double seconds = 0;  // The median.
};

Timed Time(int runs, const Topology& topology, const Fabric* previous) {
  Timed timed;
  std::vector<double> seconds;
  for (int run = 0; run < runs; ++run) {
    timed.routing = {};
    const auto start = std::chrono::steady_clock::now();
    timed.routing = Route(topology, {.previous = previous});
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(seconds);
  timed.seconds = seconds[seconds.size() / 2];
  return timed;
}

void Run(int runs, std::span<char*> paths) {
  fmt::print("  afresh previous  ratio   changed  topology\n");
  std::optional<Fabric> last;
  for (const char* path : paths) {
    const Topology topology =
        PrepareForRouting(ReadEvidence(std::vector<std::string>{path}).fabric.value().topology);
    Timed fresh = Time(runs, topology, nullptr);
    fmt::print("{:8.4f}", fresh.seconds);
    Routing routing = std::move(fresh.routing);
    if (last) {
      Timed again = Time(runs, topology, &*last);
      fmt::print(" {:8.4f} {:6.2f} {:9}", again.seconds, again.seconds / fresh.seconds,
                 again.routing.changed_entries);
      routing = std::move(again.routing);
    }
    fmt::print("{:{}}{}\n", "", last ? 2 : 28, path);
    last = {.topology = topology,
            .unicast = std::move(routing.tables),
            .ca_order = std::move(routing.ca_order)};
  }
}

}  // namespace
}  // namespace ibverify

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: steps RUNS TOPOLOGY...");
  ibverify::Run(std::max(1, std::stoi(argv[1])), {argv + 2, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "steps: %s\n", error.what());
  return 2;
}
