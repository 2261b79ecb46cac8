// The libFuzzer target for every parser. It runs one ibverify command on each
// input, so whatever a parser lets through also meets the checkers and the
// renderers. Anything but a verdict or an InputError is a finding.
//
//   IBVERIFY_FUZZ_FILE     where to put the input
//   IBVERIFY_FUZZ_COMMAND  the command, with @ for that file; or "lab", for a lab.toml
#include <absl/strings/str_split.h>
#include <oneapi/tbb/global_control.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

#include "src/fabric/input_error.h"
#include "src/formats/lab/lab.h"
#include "verify/cli/command_line.h"

namespace ibverify {
namespace {

// Each different output counts as coverage. That is all the guidance there is
// in a build without instrumentation.
[[gnu::section("__libfuzzer_extra_counters"), gnu::used]] uint8_t outputs_seen[256];

std::string Setting(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) throw std::runtime_error(std::string(name) + " is not set");
  return value;
}

std::function<void(Console&)> CommandOn(const std::string& file) {
  std::vector<std::string> words = absl::StrSplit(Setting("IBVERIFY_FUZZ_COMMAND"), ' ');
  if (words.front() == "lab") return [file](Console&) { ReadLab(file); };
  std::ranges::replace(words, "@", file);
  Console terminal{std::cout, std::cerr};
  return [invocation = std::get<Invocation>(ParseCommandLine(words, terminal))](Console& console) {
    invocation.command.run(invocation.arguments, console);
  };
}

void RunOn(std::string_view bytes) {
  // Other threads would make the coverage of one input differ from run to run.
  static const tbb::global_control kOneThread(tbb::global_control::max_allowed_parallelism, 1);
  static const std::string kFile = Setting("IBVERIFY_FUZZ_FILE");
  static const std::function<void(Console&)> kCommand = CommandOn(kFile);
  std::ofstream(kFile, std::ios::binary) << bytes;
  std::ostringstream output;
  Console console{output, output};
  try {
    kCommand(console);
  } catch (const InputError& refusal) {
    output << refusal.what();
  }
  ++outputs_seen[output.view().size() % std::size(outputs_seen)];
}

}  // namespace
}  // namespace ibverify

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  ibverify::RunOn({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
