// JUnit XML: written for CI servers, and read from `bazel test` logs.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "verify/report/report.h"
#include "verify/report/terminal.h"

namespace ibverify {

// One test case for each entry. JUnit has no warnings: they pass, with their findings as output.
std::string RenderJunit(const Report& report, const TerminalStyle& style);

// A test's property of this name, followed by an id, holds a result as RenderEntryJson() writes it.
inline constexpr std::string_view kResultProperty = "result.";

struct TestCase {
  std::string name;  // "Suite.Case"
  Status status = Status::kPass;
  std::string message;
  std::string rig;
  // The ids that take its outcome: its `requirements` property, or else "test.<Suite>".
  std::vector<std::string> requirements;
  std::vector<Entry> results;  // Those that it published, which keep their own status.
};

// Stands for a failure that belongs to no test case.
TestCase FailedSuite(const std::string& suite, std::string message);

struct TestLog {
  Provenance provenance;  // Its labels are the tests' other properties.
  std::vector<TestCase> cases;
  std::optional<int64_t> started;  // In seconds since 1970, where the log says.
};

// Throws InputError, naming `file` and the line, unless the text is a whole log.
TestLog ParseJunit(const std::string& file, std::string_view text);

bool IsXml(std::string_view text);

// One entry for each requirement and rig: the worst that its tests published, and a failure for
// each other test of it that failed.
std::vector<Entry> EntriesOf(std::span<const TestLog> logs);

}  // namespace ibverify
