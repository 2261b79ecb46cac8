// A matcher for what a command did.
#pragma once

#include <gmock/gmock.h>

#include "verify/cli/testing.h"

namespace ibverify {

inline void PrintTo(const CommandRun& run, std::ostream* out) { *out << "exit " << run.exit_code; }

// The run had this exit code, and printed `text` on either stream.
MATCHER_P2(Exits, code, text,
           testing::PrintToString(code) + " with " + testing::PrintToString(text)) {
  *result_listener << "\n" << arg.out << arg.err;
  return arg.exit_code == code && (arg.out + arg.err).find(text) != std::string::npos;
}

}  // namespace ibverify
