// Spreads independent pieces of work over the cores.
#pragma once

#include <cstddef>
#include <functional>

namespace ibverify::routing {

// Calls `work` once with each index below `count`, in any order and on any thread.
void ForEachIndex(size_t count, const std::function<void(size_t)>& work);

// Runs both jobs, at once if a core is free.
void RunBoth(const std::function<void()>& one, const std::function<void()>& other);

}  // namespace ibverify::routing
