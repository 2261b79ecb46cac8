// ibverify-hil replay CASE: routes a saved case on the sim rig, and prints `check --live`.
#include <fmt/core.h>

#include "hw_tests/campaign/case.h"
#include "hw_tests/rigs/options.h"
#include "hw_tests/rigs/registry.h"
#include "hw_tests/rigs/sim/sim_rig.h"
#include "src/formats/input/read_documents.h"

namespace ibverify {
namespace {

constexpr std::string_view kUsage = "CASE [--opensm PATH] [--opensm-option WORD]...";

Case ReadCaseFile(const std::string& path) {
  std::string text;
  ReadTextFile(path, [&](LineReader& lines) {
    for (std::string_view line; lines.Next(line);) text += std::string(line) + '\n';
  });
  return ReadCase(path, text);
}

int Run(const std::vector<std::string>& words) {
  Arguments arguments;
  const std::vector<std::string> files = ParseOptions(words, SimOptions(), arguments);
  if (files.size() != 1) throw std::runtime_error(fmt::format("usage: replay {}", kUsage));
  CatchInterrupts();
  SimRig rig(SmProgramFrom(arguments));
  BringUp(ReadCaseFile(files[0]), rig.subnet());
  OpenSm& sm = rig.subnet().sm();
  const ProcessResult check = rig.subnet().Ibverify("check", {"--live"});
  if (check.exit_code > 1) Fail(check, "ibverify check --live");
  fmt::print("{} on ibsim brought the subnet up, routed by {}\n\n{}", sm.Version(), sm.RoutedBy(),
             check.out);
  return check.exit_code;
}

const bool kRegistered = RegisterAgent({.name = "replay", .run = Run, .usage = kUsage});

}  // namespace
}  // namespace ibverify
