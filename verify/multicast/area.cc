#include "verify/multicast/area.h"

namespace ibverify {

Area MulticastArea() { return {}; }

}  // namespace ibverify
