// An area of conformance: the formats it reads and the requirements it holds them to.
#pragma once

#include <string_view>
#include <vector>

#include "verify/evidence/evidence.h"
#include "verify/evidence/options.h"
#include "verify/evidence/result.h"

namespace ibverify {

struct Requirement {
  std::string_view id;
  // Does no I/O, and leaves Result::id to the caller. Without its evidence it
  // returns Skipped(). Throws InputError on evidence that proves incomplete.
  Result (*check)(const Subject& subject);
};

struct Area {
  std::vector<Format> formats;
  std::vector<Option> options;  // Added to `check`.
  // Checks the area's documents against each other and against `evidence.fabric`,
  // and attaches the outcome. Throws InputError where they disagree.
  void (*assemble)(Documents& documents, const Arguments& arguments, Evidence& evidence) = nullptr;
  std::vector<Requirement> requirements;
};

}  // namespace ibverify
