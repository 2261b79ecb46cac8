#include "src/fabric/input_error.h"
#include "verify/cli/command.h"

namespace ibverify {

Command TraceCommand() {
  return {.name = "trace",
          .run = [](const Arguments&, Console&) -> int { throw InputError("not built yet"); }};
}

}  // namespace ibverify
