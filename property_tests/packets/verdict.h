// The results of packet.* and flow.healthy for a capture in memory.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "verify/evidence/testing.h"

namespace ibverify::model {

struct Verdict {
  Result length;
  Result icrc;
  Result sequence;
  Result health;

  // The text of every witness of packet.*, one a line. Empty if all is well.
  std::string Complaints() const;
  // The same, for the requirements that fail.
  std::string Failures() const;
};

// Goes through the same reader and requirements as `ibverify check`.
Verdict VerdictOn(std::string_view capture);

bool Blames(const Result& result, uint64_t frame);

}  // namespace ibverify::model
