// The main() of ibverify-hil, and of each suite under Bazel.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "hw_tests/rigs/keep.h"
#include "hw_tests/rigs/options.h"
#include "hw_tests/rigs/registry.h"

namespace ibverify {
namespace {

constexpr int kExitUnusable = 2;

const bool kRegistered =
    RegisterOption({.name = "--rig", .value = "NAME", .help = "What to run on"}) &&
    RegisterOption({.name = "--keep", .value = "DIR", .help = "Keep evidence and failing cases"}) &&
    RegisterOption({.name = "--strict", .help = "Fail on a warning that no waiver names"}) &&
    RegisterOption({.name = "--may-skip-all", .help = "Exit 0 even if no test could run"});

int RunAgent(const std::string& name, const std::vector<std::string>& arguments) {
  for (const AgentKind& agent : Registered().agents) {
    if (agent.name == name) return agent.run(arguments);
  }
  throw std::runtime_error("there is no agent " + name);
}

void PrintUsage() {
  fmt::print(
      "Runs ibverify's hardware-in-loop suites.\n\nusage: ibverify-hil --rig NAME [OPTION...]\n");
  for (const AgentKind& agent : Registered().agents) {
    if (!agent.usage.empty()) fmt::print("       ibverify-hil {} {}\n", agent.name, agent.usage);
  }
  fmt::print("\nRigs:\n");
  for (const RigKind& rig : Registered().rigs) fmt::print("  {:<26}{}\n", rig.name, rig.summary);
  fmt::print("\nOptions:\n{}", DescribeOptions(Registered().options));
  fmt::print(
      "\nGoogleTest's options apply too: --gtest_list_tests, --gtest_filter=GLOB,\n"
      "--gtest_output=xml:FILE, --gtest_help.\n");
}

class EachTest : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo&) override {
    testing::Test::RecordProperty("rig", std::string(ChosenRigKind().name));
    if (WasInterrupted()) GTEST_SKIP() << "interrupted";
  }
};

int RunSuites() {
  if (!testing::GTEST_FLAG(list_tests)) {
    CatchInterrupts();
    KeepFolder();  // A folder that cannot be made is refused before any work.
    CurrentRig();
    for (const auto prepare : Registered().preparations) prepare();
  }
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  tests.listeners().Append(new EachTest);
  const int status = RUN_ALL_TESTS();
  Undo(ReleaseRig).Now();
  if (WasInterrupted()) throw Interrupted();
  if (status != 0 || Undo::failures() != 0) return 1;
  if (tests.successful_test_count() == 0 && !testing::GTEST_FLAG(list_tests) &&
      !ProgramArguments().Has("--may-skip-all")) {
    throw std::runtime_error("no test could run on this rig");
  }
  return 0;
}

int Main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() >= 2 && words[0] == "agent") {
    return RunAgent(words[1], {words.begin() + 2, words.end()});
  }
  for (const AgentKind& agent : Registered().agents) {
    if (!agent.usage.empty() && !words.empty() && words[0] == agent.name) {
      return agent.run({words.begin() + 1, words.end()});
    }
  }
  if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") != 0) {
    PrintUsage();
    return 0;
  }
  testing::InitGoogleTest(&argc, argv);
  const std::vector<std::string> rest =
      ParseOptions({argv + 1, argv + argc}, Registered().options, ProgramArguments());
  if (!rest.empty()) throw std::runtime_error(rest[0] + " is no option; see --help");
  return RunSuites();
}

}  // namespace
}  // namespace ibverify

// ibsim's client library reads past the end of its own messages.
extern "C" const char* __asan_default_suppressions() {
  return "interceptor_via_lib:libumad2sim.so";
}

int main(int argc, char** argv) {
  return ibverify::RunProgram("ibverify-hil", ibverify::Main, argc, argv);
}
