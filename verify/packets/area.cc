#include "verify/packets/area.h"

namespace ibverify {

Area PacketArea() { return {}; }

}  // namespace ibverify
