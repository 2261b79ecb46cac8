// JUnit XML: written for CI servers, and read from `bazel test` logs.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "verify/report/report.h"
#include "verify/report/terminal.h"

namespace ibverify {

// One test case for each entry. JUnit has no warnings: they pass, with their findings as output.
std::string RenderJunit(const Report& report, const TerminalStyle& style);

struct TestCase {
  std::string name;  // "Suite.Case"
  Status status = Status::kPass;
  std::string message;
  std::string rig;
  std::vector<std::string> requirements;  // Its `requirements` property, or else "test.<Suite>".
};

struct TestLog {
  Provenance provenance;  // Its labels are the tests' other properties.
  std::vector<TestCase> cases;
};

// Throws InputError, naming `file` and the line, unless the text is a whole log.
TestLog ParseJunit(const std::string& file, std::string_view text);

// One entry for each requirement and rig. It fails if any of its tests does.
std::vector<Entry> EntriesOf(std::span<const TestLog> logs);

}  // namespace ibverify
