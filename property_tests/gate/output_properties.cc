// No choice of outputs may change a file that a run reads, or one that another tool wrote.
#include <absl/strings/str_split.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <filesystem>

#include "property_tests/gate/sample_runs.h"
#include "src/formats/input/local_files.h"
#include "verify/cli/command_line.h"
#include "verify/cli/gate_tests/all_files.h"
#include "verify/cli/testing.h"

namespace ibverify {
namespace {

namespace fs = std::filesystem;

constexpr int kRunsInACase = 8;

// Every way to name each input and its folder, and names that are free.
std::vector<std::string> Targets(const SampleRun& run) {
  std::vector<std::string> targets{"new", "other", ".", "/dev/null"};
  for (const RunInput& input : run.inputs) {
    const std::string link = "link" + std::to_string(targets.size());
    fs::create_symlink(input.name, link);
    targets.insert(targets.end(), {input.name, fs::absolute(input.name), link,
                                   fs::absolute(input.name).parent_path()});
  }
  return targets;
}

RC_GTEST_PROP(Outputs, NeverChangeAnInput, ()) {
  for (int i = 0; i < kRunsInACase; ++i) {
    const SampleRun run = *rc::gen::arbitrary<bool>() ? *rc::gen::elementOf(FailingRuns())
                                                      : *rc::gen::elementOf(OtherRuns());
    LayOut(run);
    const std::vector<std::string> targets = Targets(run);
    std::vector<std::string> words = absl::StrSplit(run.command, ' ');
    const std::vector<Command> commands = Commands();
    bool renews_baseline = false;
    for (const Option& option : std::ranges::find(commands, words[0], &Command::name)->options) {
      if (option.writes == Writes::kNothing ||
          *rc::gen::weightedElement<bool>({{2, true}, {1, false}})) {
        continue;
      }
      const bool is_free = *rc::gen::arbitrary<bool>();
      words.emplace_back(option.name);
      words.push_back(is_free ? "free" + std::string(option.name) : *rc::gen::elementOf(targets));
      renews_baseline |= option.writes == Writes::kBaseline;
    }
    const auto before = AllFiles();
    const int exit_code = RunIbverify(words).exit_code;
    RC_LOG() << rc::toString(words) << " exits " << exit_code << "\n";
    if (exit_code == kExitUnusable) RC_ASSERT(AllFiles() == before);
    for (const RunInput& input : run.inputs) {
      if (renews_baseline && input.name == "known") continue;
      RC_ASSERT(Contents(input.name) == input.bytes);
    }
  }
}

}  // namespace
}  // namespace ibverify
