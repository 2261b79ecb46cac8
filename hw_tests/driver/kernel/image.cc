#include "hw_tests/driver/kernel/image.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <map>
#include <thread>

#include "hw_tests/driver/bridge/files.h"
#include "hw_tests/rigs/cache/cache.h"
#include "src/formats/input/local_files.h"
#include "src/formats/input/output_file.h"
#include "src/process/process.h"

namespace ibverify::driver {
namespace {

namespace fs = std::filesystem;

using Sources = std::map<fs::path, std::string>;  // By their path in the build folder.

constexpr char kMade[] = "made\n";

bool IsSource(const fs::path& file) { return file.extension() == ".c" || file.extension() == ".h"; }

Sources SourcesOf(const LinuxTree& tree) {
  Sources sources;
  for (const auto& [name, text] : BridgeFiles()) sources[name] = text;
  const auto add = [&](const fs::path& from, const fs::path& to) {
    if (!fs::is_directory(from)) return;
    for (const fs::path& file : fs::recursive_directory_iterator(from)) {
      if (!IsSource(file) || !fs::is_regular_file(file)) continue;
      if (access(file.c_str(), R_OK) != 0) throw std::runtime_error("cannot read " + file.string());
      sources[to / file.lexically_relative(from)] = Contents(file);
    }
  };
  for (const char* name : {"core", "hw/hfi1", "sw/rdmavt", "ulp/ipoib"}) {
    const fs::path folder = fs::path("drivers/infiniband") / name;
    add(tree.source / folder, folder);
  }
  add(tree.rdma_headers, "include/rdma");
  return sources;
}

// Make goes by modification times, which a restored backup or another tree would mislead.
// So it works on copies, and a copy is written only when its contents differ. Returns whether any
// did.
bool CopyChanged(const Sources& sources, const fs::path& folder) {
  std::vector<fs::path> gone;
  for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
    if (IsSource(file) && !sources.contains(file.lexically_relative(folder))) gone.push_back(file);
  }
  for (const fs::path& file : gone) fs::remove(file);
  bool changed = !gone.empty();
  for (const auto& [name, text] : sources) {
    if (fs::exists(folder / name) && Contents(folder / name) == text) continue;
    fs::create_directories((folder / name).parent_path());
    WriteFile(folder / name, text);
    changed = true;
  }
  return changed;
}

ProcessResult Make(const fs::path& headers, const fs::path& folder) {
  // Symbol versions and objtool serve a real kernel only.
  return RunProcess(
      {.words = {"make", "--silent", "--no-print-directory",
                 fmt::format("--jobs={}", std::thread::hardware_concurrency()), "-C", headers,
                 "M=" + folder.string(), "CONFIG_MODVERSIONS=", "CONFIG_OBJTOOL=",
                 "CONFIG_FTRACE_MCOUNT_USE_RECORDMCOUNT=", "image.o"},
       .environment = {{"KBUILD_OUTPUT", ""}, {"LC_ALL", "C"}, {"MAKEFLAGS", ""}}},
      std::chrono::hours(1));
}

Image BuildIn(const fs::path& folder, const LinuxTree& tree) {
  // A compiler that was killed may have left half an object.
  const fs::path finished = folder / "finished";
  const bool was_made = Contents(finished) == kMade;
  if (!fs::remove(finished)) fs::remove_all(folder);
  fs::create_directories(folder);
  const bool changed = CopyChanged(SourcesOf(tree), folder);
  const bool is_current = was_made && !changed && tree.headers_are_debians;
  const ProcessResult made = is_current ? ProcessResult() : Make(tree.headers, folder);
  if (made.exit_code < 128) WriteFile(finished, made.ok() ? kMade : "");
  if (!made.ok()) {
    const std::string message = absl::StrReplaceAll(
        made.err, {{(folder / "drivers/").string(), (tree.source / "drivers/").string()},
                   {(folder / "include/rdma").string(), tree.rdma_headers.string()}});
    throw std::runtime_error(fmt::format("{} does not compile against the headers in {}:\n{}",
                                         tree.source.string(), tree.headers.string(), message));
  }
  return {.elf = Contents(folder / "image.o"),
          .missing_symbols =
              absl::StrSplit(Contents(folder / "image.o.missing"), '\n', absl::SkipEmpty())};
}

}  // namespace

Image BuildImage(const LinuxTree& tree) {
  const std::string headers = tree.headers.string() + (tree.rdma_headers.empty() ? "" : " rdma");
  const fs::path folder =
      CacheFolder() / "driver-objects" / fmt::format("{:016x}", std::hash<std::string>()(headers));
  std::error_code read_only;
  fs::create_directories(folder.parent_path(), read_only);
  const int lock = open((folder.string() + ".lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
  // Bazel's sandbox lets a test read the cache, but not write it.
  if (lock < 0) return BuildIn(fs::path(TemporaryFolder().path()) / "objects", tree);
  const Undo unlock([lock] { close(lock); });
  if (!WaitUntil([&] { return flock(lock, LOCK_EX | LOCK_NB) == 0; }, std::chrono::hours(1))) {
    throw std::runtime_error("another run has been compiling in " + folder.string() +
                             " for an hour");
  }
  return BuildIn(folder, tree);
}

}  // namespace ibverify::driver
