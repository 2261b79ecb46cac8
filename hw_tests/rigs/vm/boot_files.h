// What QEMU needs to boot the guest: a kernel, and a first file system.
#pragma once

#include <filesystem>

namespace ibverify {

// The folder `named`; if that is empty, the one that ci/setup.d/guest-kernel filled. Throws
// std::runtime_error if it holds no kernel.
std::filesystem::path FindGuestKernel(const std::filesystem::path& named);

// Writes an initramfs in `folder` and returns its path. It holds just enough to
// mount the host's files, from which all else comes.
std::filesystem::path WriteInitramfs(const std::filesystem::path& kernel,
                                     const std::filesystem::path& folder);

}  // namespace ibverify
