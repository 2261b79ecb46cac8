#include "verify/cli/testing.h"

#include <sstream>

#include "verify/cli/command_line.h"

namespace ibverify {

CommandRun RunIbverify(std::vector<std::string> words) {
  std::ostringstream out;
  std::ostringstream err;
  Console console{out, err};
  const int exit_code = RunCommandLine(std::move(words), console);
  return {exit_code, out.str(), err.str()};
}

}  // namespace ibverify
