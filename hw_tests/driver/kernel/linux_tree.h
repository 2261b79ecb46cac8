// Finds the kernel source to judge, and the headers to compile it against.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace ibverify::driver {

struct LinuxTree {
  std::filesystem::path source;        // It holds drivers/infiniband.
  std::filesystem::path headers;       // A folder in which Kbuild can build a module.
  std::filesystem::path rdma_headers;  // An include/rdma that comes before those; or empty.
  bool headers_are_debians = false;    // And so never change.
};

// Each argument is a folder, or a series of Debian's kernel such as "6.12", which is downloaded
// and unpacked on first use. Without `headers`, a configured tree has its own, and any other
// has those of the nearest series. Throws std::runtime_error.
LinuxTree FindLinuxTree(const std::optional<std::string>& source,
                        const std::optional<std::string>& headers);

}  // namespace ibverify::driver
