// Brings a topology up under real OpenSM on ibsim, for benchmarks and for replaying a case.
#include <fmt/core.h>

#include <algorithm>

#include "hw_tests/rigs/options.h"
#include "hw_tests/rigs/sim/sim_rig.h"
#include "src/formats/input/output_file.h"
#include "src/formats/input/whole_text.h"

namespace ibverify {
namespace {

constexpr std::string_view kUsage =
    R"(usage: simulate TOPOLOGY [OPTION...] [-- COMMAND...]

Routes TOPOLOGY with OpenSM on ibsim, and prints the engine that really routed it.
Then runs COMMAND on the first node while the fabric is up, and exits as that does.
)";

std::vector<Option> Options() {
  std::vector<Option> options = SimOptions();
  options.insert(
      options.end(),
      {{.name = "--engine", .value = "NAME", .help = "The routing engine (default ftree)"},
       {.name = "--output", .value = "DIR", .help = "Leave OpenSM's dumps and log here"},
       {.name = "--help", .help = "Print this"}});
  return options;
}

int Run(SimRig& rig, const std::vector<std::string>& command) {
  const ProcessResult result =
      rig.Run(rig.hosts()[0], {.words = command, .directory = std::filesystem::current_path()},
              std::chrono::hours(24));
  fmt::print("{}", result.out);
  fmt::print(stderr, "{}", result.err);
  return result.exit_code;
}

int Main(int argc, char** argv) {
  Arguments arguments;
  const std::vector<std::string> words =
      ParseOptions({argv + 1, argv + argc}, Options(), arguments);
  if (words.empty() || arguments.Has("--help")) {
    fmt::print("{}\n{}", kUsage, DescribeOptions(Options()));
    return arguments.Has("--help") ? 0 : 2;
  }
  CatchInterrupts();
  SmSettings settings{.engine = arguments.Text("--engine").value_or("ftree")};
  if (const auto output = arguments.Text("--output")) {
    std::filesystem::create_directories(*output);
    settings.folder = std::filesystem::absolute(*output);
  }
  SimRig rig(SmProgramFrom(arguments));
  rig.Load(WholeText(words[0]));
  rig.subnet().RestartSm(settings);
  OpenSm& sm = rig.subnet().sm();
  fmt::print(stderr, "routed by {}\n", sm.RoutedBy());
  const int exit_code = words.size() > 1 ? Run(rig, {words.begin() + 1, words.end()}) : 0;
  if (!settings.folder.empty()) {
    WriteFile(settings.folder + "/opensm.log", sm.Log());
    sm.Stop();
  }
  return exit_code;
}

}  // namespace
}  // namespace ibverify

int main(int argc, char** argv) {
  return ibverify::RunProgram("simulate", ibverify::Main, argc, argv);
}
