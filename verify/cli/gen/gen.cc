#include "src/fabric/input_error.h"
#include "verify/cli/command.h"

namespace ibverify {

Command GenCommand() {
  return {.name = "gen",
          .run = [](const Arguments&, Console&) -> int { throw InputError("not built yet"); }};
}

}  // namespace ibverify
