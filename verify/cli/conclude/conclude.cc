#include "verify/cli/conclude/conclude.h"

#include <ostream>

namespace ibverify {

std::vector<Option> JudgingOptions() { return {}; }

bool WantsHashes(const Arguments&) { return false; }

int Conclude(Outcome outcome, const Arguments&, Console& console) {
  for (const Result& result : outcome.results) console.out << result.id << result.summary << '\n';
  return kExitUnusable;
}

}  // namespace ibverify
