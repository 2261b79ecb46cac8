#include "hw_tests/rigs/sim/ibsim.h"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <random>

#include "hw_tests/equipment/equipment.h"
#include "src/formats/input/output_file.h"
#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

constexpr std::string_view kPrompt = "sim> ";

std::string FindUmad2sim() {
  glob_t found{};
  glob("/usr/{,local/}{lib,lib64,lib/*}/umad2sim/libumad2sim.so", GLOB_BRACE, nullptr, &found);
  const std::string path = found.gl_pathc == 0 ? "" : found.gl_pathv[0];
  globfree(&found);
  if (path.empty()) throw std::runtime_error("libumad2sim.so, of ibsim, is not installed");
  return path;
}

// ibsim's tables have fixed sizes, and by default end at 256 switches.
std::vector<std::string> CapacityOptions(std::string_view net) {
  unsigned nodes = 1, switches = 1, ports = 1;
  Scanner line(net);
  do {
    const bool is_switch = line.Take("Switch");
    unsigned count = 0;
    if ((is_switch || line.Take("Ca") || line.Take("Hca") || line.Take("Rt")) &&
        line.Decimal(count)) {
      ++nodes;
      switches += is_switch;
      ports += count + 1;
    }
  } while (line.NextLine());
  return {"-N", std::to_string(nodes), "-S", std::to_string(switches), "-P", std::to_string(ports)};
}

// Abstract sockets are shared between sandboxes, in which process ids repeat.
std::string UniqueSocketName() {
  std::random_device random;
  return fmt::format("ibverify{:08x}{:08x}", random(), random());
}

}  // namespace

Ibsim::Ibsim(std::string_view net) : socket_name_(UniqueSocketName()), process_(Launch(net)) {
  AwaitPrompt(0);
  Command("");  // It prompts before it opens its sockets, but reads the console after.
}

ProcessSpec Ibsim::Launch(std::string_view net) const {
  WriteFile(folder_.path() + "/fabric.net", net);
  std::vector<std::string> words = CapacityOptions(net);
  words.insert(words.begin(), {"ibsim", "--start"});
  words.emplace_back("fabric.net");
  return {.words = words,
          .environment = {{"IBSIM_SOCKNAME", socket_name_}},
          .directory = folder_.path(),
          .interactive = true};
}

ProcessSpec Ibsim::Attached(ProcessSpec spec, const std::string& node) const {
  static const std::string kUmad2sim = FindUmad2sim();
  spec.environment["LD_PRELOAD"] = kUmad2sim;
  spec.environment["IBSIM_SOCKNAME"] = socket_name_;
  spec.environment["IBSIM_SERVER_NAME"] = "";
  spec.environment["SIM_HOST"] = node;
  // umad2sim writes a copy of sysfs into the working directory.
  if (spec.directory.empty()) spec.directory = folder_.path();
  return OnRealEquipment(std::move(spec), folder_.path());
}

std::string Ibsim::AwaitPrompt(size_t from) {
  const auto prompted = [&] { return process_.Out().find(kPrompt, from) != std::string::npos; };
  WaitUntil([&] { return prompted() || !process_.Running(); });
  if (!prompted()) Fail(process_.Wait(Duration(0)), "ibsim");
  return process_.Out().substr(from);
}

void Ibsim::Command(const std::string& line) {
  const size_t from = process_.Out().size();
  process_.Write(line + "\n");
  const std::string answer = AwaitPrompt(from);
  if (answer.starts_with('#') || answer.starts_with("command")) {
    throw std::runtime_error(fmt::format("ibsim answers `{}` with: {}", line, answer));
  }
}

}  // namespace ibverify
