// Runs one command in a fresh guest, and shows what its kernel reported meanwhile.
#include <getopt.h>

#include <iostream>

#include "hw_tests/rigs/kernel_log/reports.h"
#include "hw_tests/rigs/options.h"
#include "hw_tests/rigs/vm/guest.h"
#include "src/formats/input/output_file.h"

namespace ibverify {
namespace {

constexpr char kUsage[] = "usage: in_guest [--kernel DIR] [--keep DIR] PROGRAM [ARGUMENT]...";

// `bazel run` starts a program in a folder of its own.
std::filesystem::path FromUsersFolder(const char* path) {
  const char* const folder = getenv("BUILD_WORKING_DIRECTORY");
  return std::filesystem::path(folder == nullptr ? "" : folder) / path;
}

int Main(int argc, char** argv) {
  constexpr option kOptions[] = {
      {"kernel", required_argument, nullptr, 'k'}, {"keep", required_argument, nullptr, 'o'}, {}};
  GuestOptions options;
  std::filesystem::path keep;
  // The "+" leaves the options after PROGRAM to it.
  for (int found; (found = getopt_long(argc, argv, "+", kOptions, nullptr)) != -1;) {
    if (found == '?') throw std::runtime_error(kUsage);
    (found == 'k' ? options.kernel : keep) = FromUsersFolder(optarg);
  }
  if (optind == argc) throw std::runtime_error(kUsage);
  if (!keep.empty()) std::filesystem::create_directories(keep);

  CatchInterrupts();
  Guest guest(options);
  const Undo keep_log([&] {
    if (!keep.empty()) WriteFile(keep / "vm.kernel.log", guest.Console());
  });
  const ProcessResult result =
      guest.Run({.words = {argv + optind, argv + argc}}, std::chrono::hours(24));
  std::cout << result.out;
  std::cerr << result.err;
  const std::vector<Witness> reports = KernelReports("in_guest", guest.Console());
  for (const Witness& report : reports) {
    std::cerr << report.text << '\n';
    for (const std::string& line : report.steps) std::cerr << "    " << line << '\n';
  }
  return result.exit_code == 0 && !reports.empty() ? 1 : result.exit_code;
}

}  // namespace
}  // namespace ibverify

int main(int argc, char** argv) {
  return ibverify::RunProgram("in_guest", ibverify::Main, argc, argv);
}
