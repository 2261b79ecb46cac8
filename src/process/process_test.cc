#include "src/process/process.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

namespace ibverify {
namespace {

ProcessSpec Shell(const std::string& script) { return {.words = {"sh", "-c", script}}; }

bool Gone(int pid) {
  std::string number, name, state;
  std::ifstream("/proc/" + std::to_string(pid) + "/stat") >> number >> name >> state;
  return state.empty() || state == "Z";
}

int FirstNumberPrinted(Process& process) {
  WaitUntil([&] { return process.Out().ends_with('\n'); });
  return std::stoi(process.Out());
}

TEST(Process, GivesExitCodeAndBothOutputs) {
  const ProcessResult result = RunProcess(Shell("echo out; echo err >&2; exit 3"));
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_EQ(result.out, "out\n");
  EXPECT_EQ(result.err, "err\n");
  EXPECT_THROW(OutputOf(result, "sh"), std::runtime_error);
}

TEST(Process, TakesEnvironmentDirectoryAndLongInput) {
  ProcessSpec spec = Shell("echo $WORD; pwd; wc -c");
  spec.environment["WORD"] = "word";
  spec.directory = "/usr";
  spec.input.assign(3'000'000, 'x');
  EXPECT_EQ(RunProcess(spec).out, "word\n/usr\n3000000\n");
}

TEST(Process, RefusesAMissingProgramOrDirectory) {
  EXPECT_THROW(RunProcess({.words = {"no-such-program"}}), std::runtime_error);
  EXPECT_THROW(RunProcess({.words = {"true"}, .directory = "/no/such"}), std::runtime_error);
}

TEST(Process, ReportsASignal) { EXPECT_EQ(RunProcess(Shell("kill $$")).exit_code, 128 + SIGTERM); }

TEST(Process, TalksToAnInteractiveChild) {
  Process cat({.words = {"cat"}, .input = "a", .interactive = true});
  cat.Write("b");
  cat.CloseInput();
  EXPECT_EQ(cat.Wait(kPatience).out, "ab");
}

TEST(Process, TimeoutEndsGrandchildren) {
  Process shell(Shell("sleep 1000 & echo $!; wait"));
  const int grandchild = FirstNumberPrinted(shell);
  EXPECT_TRUE(shell.Wait(Duration(1)).timed_out);
  EXPECT_TRUE(WaitUntil([&] { return Gone(grandchild); }));
}

TEST(Process, GrandchildrenDieWithAKilledOwner) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  int grandchild = 0;
  if (fork() == 0) {
    Process shell(Shell("sleep 1000 & echo $!; wait"));
    grandchild = FirstNumberPrinted(shell);
    if (write(ends[1], &grandchild, sizeof grandchild) > 0) raise(SIGKILL);
  }
  ASSERT_GT(read(ends[0], &grandchild, sizeof grandchild), 0);
  EXPECT_TRUE(WaitUntil([&] { return Gone(grandchild); }));
}

TEST(ShellQuoted, KeepsTextAsText) {
  const std::string line = ShellQuoted({"printf", "[%s]", "", "a b", "it's", "$HOME;*", "\"x\""});
  EXPECT_EQ(RunProcess(Shell(line)).out, "[][a b][it's][$HOME;*][\"x\"]");
}

TEST(Undo, RunsCommandsAfterAnInterrupt) {
  const auto interrupted_wait = [] {
    CatchInterrupts();
    try {
      const Undo undo([] { _exit(RunProcess(Shell("exit 7")).exit_code); });
      raise(SIGINT);
      WaitUntil([] { return false; });
      _exit(1);
    } catch (const Interrupted&) {
      _exit(2);
    }
  };
  EXPECT_EXIT(interrupted_wait(), testing::ExitedWithCode(7), "");
}

}  // namespace
}  // namespace ibverify
