// What QEMU needs to boot the guest: a kernel, and a first file system.
#pragma once

#include <filesystem>

namespace ibverify {

// The folder that ci/setup.d/guest-kernel filled. Throws std::runtime_error if there is none.
std::filesystem::path FindGuestKernel();

// Writes an initramfs in `folder` and returns its path. It holds just enough to
// mount the host's files, from which all else comes.
std::filesystem::path WriteInitramfs(const std::filesystem::path& kernel,
                                     const std::filesystem::path& folder);

}  // namespace ibverify
