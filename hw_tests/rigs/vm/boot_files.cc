#include "hw_tests/rigs/vm/boot_files.h"

#include <fmt/core.h>

#include <set>
#include <sstream>

#include "hw_tests/rigs/cache/cache.h"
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

fs::path FindGuestKernel(const fs::path& named) {
  if (named.empty()) {
    const std::optional<fs::path> fetched = FindInCache("guest-kernel", "vmlinuz");
    if (!fetched) throw std::runtime_error("the vm rig has no kernel to boot: run ci/setup all");
    return fs::canonical(*fetched);
  }
  if (!fs::exists(named / "vmlinuz") || !fs::is_directory(named / "lib/modules") ||
      fs::is_empty(named / "lib/modules")) {
    throw std::runtime_error(named.string() +
                             " is no kernel: it needs vmlinuz and lib/modules/RELEASE");
  }
  return fs::canonical(named);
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
