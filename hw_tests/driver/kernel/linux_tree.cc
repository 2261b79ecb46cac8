#include "hw_tests/driver/kernel/linux_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "hw_tests/driver/bridge/files.h"
#include "hw_tests/rigs/cache/cache.h"
#include "src/formats/input/local_files.h"
#include "src/process/process.h"

namespace ibverify::driver {
namespace {

namespace fs = std::filesystem;

// Those of Debian 12.
constexpr char kOlderSeries[] = "6.1";
constexpr char kNewerSeries[] = "6.12";

bool IsSeries(const std::string& text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) != 0 &&
         text.find_first_not_of("0123456789.") == std::string::npos && !fs::is_directory(text);
}

fs::path DebianKernel(const std::string& series) {
  const std::string name = "linux-" + series;
  if (const std::optional<fs::path> found = FindInCache(name, "headers")) return *found;
  fs::path folder = CacheFolder() / name;
  fmt::print(stderr, "ibverify: unpacking Debian's source of Linux {} in {}\n", series,
             folder.string());
  const std::string script(BridgeFiles().at("fetch.sh"));
  OutputOf(RunProcess({.words = {"bash", "-c", script, "fetch.sh", series, folder}},
                      std::chrono::hours(2)),
           "fetching Debian's source of Linux " + series);
  return folder;
}

bool IsConfigured(const fs::path& tree) {
  return fs::exists(tree / "include/generated/autoconf.h") &&
         fs::exists(tree / "include/generated/asm-offsets.h");
}

std::string NearestSeries(const fs::path& tree) {
  const std::string makefile = Contents(tree / "Makefile");
  const size_t start = std::min(makefile.find("VERSION = "), makefile.size());
  std::pair<unsigned, unsigned> version;
  if (std::sscanf(makefile.c_str() + start, "VERSION = %u PATCHLEVEL = %u", &version.first,
                  &version.second) == 2) {
    return version < std::pair(6U, 7U) ? kOlderSeries : kNewerSeries;
  }
  // The mana driver came just after the older series.
  return fs::exists(tree / "drivers/infiniband/hw/mana") ? kNewerSeries : kOlderSeries;
}

}  // namespace

LinuxTree FindLinuxTree(const std::optional<std::string>& source,
                        const std::optional<std::string>& headers) {
  const std::string named = source.value_or(kOlderSeries);
  LinuxTree tree{.source = IsSeries(named) ? DebianKernel(named) / "source" : fs::path(named)};
  for (const char* folder : {"hw/hfi1", "sw/rdmavt", "ulp/ipoib"}) {
    if (fs::is_directory(tree.source / "drivers/infiniband" / folder)) continue;
    throw std::runtime_error(fmt::format(
        "{} has no folder drivers/infiniband/{}; --linux takes the top of a kernel tree",
        tree.source.string(), folder));
  }
  tree.source = fs::canonical(tree.source);
  if (fs::is_directory(tree.source / "include/rdma")) {
    tree.rdma_headers = tree.source / "include/rdma";
  }

  const std::string chosen = headers                     ? *headers
                             : IsSeries(named)           ? named
                             : IsConfigured(tree.source) ? tree.source.string()
                                                         : NearestSeries(tree.source);
  if (IsSeries(chosen)) {
    const fs::path debian = DebianKernel(chosen);
    tree.headers = debian / "headers";
    tree.headers_are_debians = true;
    if (tree.rdma_headers.empty()) tree.rdma_headers = debian / "source/include/rdma";
  } else if (IsConfigured(chosen)) {
    tree.headers = chosen;
  } else {
    throw std::runtime_error(chosen + " is not configured; run `make modules_prepare` there");
  }
  tree.headers = fs::canonical(tree.headers);
  return tree;
}

}  // namespace ibverify::driver
