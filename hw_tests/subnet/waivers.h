// The faults of OpenSM that are known, and so do not fail a test.
#pragma once

#include <string>
#include <vector>

#include "verify/evidence/options.h"
#include "verify/gate/baseline.h"

namespace ibverify {

// --baseline.
Option BaselineOption();

class Waivers {
 public:
  // From the file of --baseline, or else opensm-baseline.toml, which is built in. Reads --strict
  // too. Throws InputError.
  explicit Waivers(const Arguments& arguments);

  // Fails unless each finding is waived, or the result only warns and --strict is off. A finding's
  // key is the name of a fault, not a place, so only the first of each key is kept.
  Entry Judge(Result result) const;

 private:
  Baseline baseline_;
  bool strict_;
};

// The id and the summary, then the first few findings, each on a line of its own.
std::string Explain(const Result& result);

}  // namespace ibverify
