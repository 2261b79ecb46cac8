#include "hw_tests/rigs/vm/boot_files.h"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <set>
#include <sstream>

#include "src/formats/input/output_file.h"
#include "src/process/process.h"

namespace ibverify {

extern const char kGuestInit[];  // init.sh

namespace {

namespace fs = std::filesystem;

// Numbered in the order in which they must be loaded.
void CopyBootModules(const fs::path& kernel, const fs::path& to) {
  const std::string release = fs::directory_iterator(kernel / "lib/modules")->path().filename();
  std::istringstream steps(
      OutputOf(RunProcess({.words = {"modprobe", "--config", "/dev/null", "--dirname", kernel,
                                     "--set-version", release, "--show-depends", "--all",
                                     "virtio_pci", "9pnet_virtio", "9p", "overlay"}}),
               "modprobe"));
  fs::create_directories(to);
  std::set<fs::path> copied;
  constexpr std::string_view kLoad = "insmod ";
  for (std::string step; std::getline(steps, step);) {
    if (!step.starts_with(kLoad)) continue;
    const fs::path module =
        step.substr(kLoad.size(), step.find_last_not_of(' ') + 1 - kLoad.size());
    if (!copied.insert(module).second) continue;
    fs::copy_file(module, to / fmt::format("{:02}-{}", copied.size(), module.filename().string()));
  }
}

}  // namespace

fs::path FindGuestKernel() {
  std::vector<fs::path> caches;
  if (const char* cache = getenv("XDG_CACHE_HOME")) caches.emplace_back(cache);
  if (const char* home = getenv("HOME")) caches.push_back(fs::path(home) / ".cache");
  // Bazel gives a test a HOME of its own, unless the test inherits ours.
  if (const passwd* user = getpwuid(getuid())) caches.push_back(fs::path(user->pw_dir) / ".cache");
  for (const fs::path& cache : caches) {
    std::error_code unreadable;
    const fs::path kernel = cache / "ibverify/guest-kernel";
    if (fs::exists(kernel / "vmlinuz", unreadable)) return kernel;
  }
  throw std::runtime_error("the vm rig has no kernel to boot: run ci/setup all");
}

fs::path WriteInitramfs(const fs::path& kernel, const fs::path& folder) {
  const fs::path root = folder / "initramfs";
  CopyBootModules(kernel, root / "modules");
  fs::create_directory(root / "bin");
  fs::copy_file("/bin/busybox", root / "bin/busybox");
  WriteFile(root / "kernel", kernel.string());
  WriteFile(root / "init", kGuestInit);
  fs::permissions(root / "init", fs::perms::owner_all);

  std::string names;
  for (const fs::path& file : fs::recursive_directory_iterator(root)) {
    names += file.lexically_relative(root).string() + '\n';
  }
  fs::path archive = folder / "initramfs.cpio";
  OutputOf(RunProcess({.words = {"cpio", "--create", "--format=newc", "--owner=0:0", "-O", archive},
                       .directory = root,
                       .input = names}),
           "cpio");
  return archive;
}

}  // namespace ibverify
