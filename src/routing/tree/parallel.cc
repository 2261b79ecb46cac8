#include "src/routing/tree/parallel.h"

#include <oneapi/tbb/parallel_for.h>

namespace ibverify::routing {

void ForEachIndex(size_t count, const std::function<void(size_t)>& work) {
  tbb::parallel_for(size_t{0}, count, work);
}

void RunBoth(const std::function<void()>& one, const std::function<void()>& other) {
  ForEachIndex(2, [&](size_t job) { job == 0 ? one() : other(); });
}

}  // namespace ibverify::routing
