#include "verify/perf/area.h"

namespace ibverify {

Area PerfArea() { return {}; }

}  // namespace ibverify
