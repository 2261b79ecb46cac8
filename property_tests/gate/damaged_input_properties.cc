// Damage to one input of a failing run must not make it pass.
#include <absl/strings/str_split.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <filesystem>

#include "property_tests/gate/sample_runs.h"
#include "verify/cli/testing.h"

namespace ibverify {
namespace {

constexpr std::array kErrorTexts{
    "bash: line 1: dump_fts: command not found\n",
    "ibwarn: [1617] mad_rpc_open_port: can't open UMAD port ((null):0)\n"
    "ibnetdiscover: iberror: failed: discover failed\n",
    "ssh: connect to host node-7 port 22: Connection refused\n",
    "sudo: a password is required\n",
    "Segmentation fault (core dumped)\n",
};

int ExitOf(const SampleRun& run) { return RunIbverify(absl::StrSplit(run.command, ' ')).exit_code; }

int ExitWith(const SampleRun& run, const RunInput& input, std::string_view bytes) {
  LayOut(run);
  ScratchFile(input.name, bytes, ".");
  return ExitOf(run);
}

TEST(FailingRun, FailsAsItIs) {
  for (const SampleRun& run : FailingRuns()) {
    LayOut(run);
    const CommandRun outcome = RunIbverify(absl::StrSplit(run.command, ' '));
    EXPECT_EQ(outcome.exit_code, 1) << run.command << "\n" << outcome.out << outcome.err;
  }
}

TEST(FailingRun, NeverPassesWithAnInputUnreadableEmptyOrAnErrorText) {
  for (const SampleRun& run : FailingRuns()) {
    for (const RunInput& input : run.inputs) {
      SCOPED_TRACE(run.command + ": " + input.name);
      EXPECT_NE(ExitWith(run, input, ""), 0) << "empty";
      for (const char* text : kErrorTexts) EXPECT_NE(ExitWith(run, input, text), 0) << text;
      LayOut(run);
      std::filesystem::permissions(input.name, std::filesystem::perms::none);
      EXPECT_EQ(ExitOf(run), 2) << "unreadable";
    }
  }
}

// Each case cuts every input of every run, as one that is drawn at random would seldom be met.
RC_GTEST_PROP(FailingRun, NeverPassesWithAnInputCutShort, ()) {
  const auto share = *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(1, 1'000'000));
  const bool at_a_line_end = *rc::gen::arbitrary<bool>();
  for (const SampleRun& run : FailingRuns()) {
    for (const RunInput& input : run.inputs) {
      std::string_view start(input.bytes.data(), input.bytes.size() * share / 1'000'000);
      if (at_a_line_end) start = start.substr(0, start.rfind('\n') + 1);
      if (input.is_whole && input.is_whole(start)) continue;
      if (ExitWith(run, input, start) != 0) continue;
      RC_FAIL(run.command + " passes with " + input.name + " cut to:\n" + std::string(start));
    }
  }
}

}  // namespace
}  // namespace ibverify
