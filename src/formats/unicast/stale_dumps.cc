#include "src/formats/unicast/stale_dumps.h"

#include <fmt/chrono.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

namespace fs = std::filesystem;

// Writing, or copying, the dumps of the largest fabrics takes minutes.
constexpr int64_t kMostSecondsApart = 10 * 60;

// Also when it is compressed.
bool IsNamed(const SourceFile& source, std::string_view name) {
  return source.used && source.modified &&
         fs::path(source.path).filename().string().starts_with(name);
}

// git dates a file by the checkout that last changed it, which says nothing of when it was made.
bool IsDatedByGit(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  struct stat status {};
  // A date that was set on purpose, as cp -p and tar set it, differs from the inode's own.
  if (error || stat(real.c_str(), &status) != 0 || status.st_ctime > status.st_mtime + 1) {
    return false;
  }
  for (fs::path folder = real.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", error)) return true;
  }
  return false;
}

std::string BothDates(const SourceFile& old, const SourceFile& topology) {
  const auto date = [](const SourceFile& source) {
    return fmt::format("{:%Y-%m-%d %H:%M} UTC", fmt::gmtime(*source.modified));
  };
  return fmt::format("it dates from {}, but {} from {}", date(old),
                     fs::path(topology.path).filename().string(), date(topology));
}

}  // namespace

void RefuseStaleDumps(Documents& documents, std::vector<SourceFile>& sources) {
  constexpr std::array kTables{"opensm.fdbs", "opensm.mcfdbs", "opensm-lfts.dump",
                               "opensm-sl2vl.dump"};
  std::map<fs::path, const SourceFile*> topology_in;
  for (const SourceFile& source : sources) {
    if (!IsNamed(source, "opensm-subnet.lst")) continue;
    const SourceFile*& newest = topology_in[fs::path(source.path).parent_path()];
    if (newest == nullptr || newest->modified < source.modified) newest = &source;
  }
  for (SourceFile& source : sources) {
    const bool is_order = IsNamed(source, "opensm-ftree-ca-order.dump") && !source.named;
    const auto named = [&](std::string_view name) { return IsNamed(source, name); };
    if (!is_order && std::ranges::none_of(kTables, named)) continue;
    const auto found = topology_in.find(fs::path(source.path).parent_path());
    if (found == topology_in.end()) continue;
    const SourceFile& topology = *found->second;
    if (*topology.modified - *source.modified <= kMostSecondsApart || IsDatedByGit(source.path)) {
      continue;
    }
    if (!is_order) {
      throw InputError(
          source.path,
          fmt::format("these tables are stale: {}. OpenSM rewrites them only with routing logging "
                      "on (-D 0x43). Read the switches with `ibverify check --live`, or remove the "
                      "file; if you know it to be current, `touch` it",
                      BothDates(source, topology)));
    }
    documents.DropFile(source.path);
    source.used = false;
    source.note = fmt::format("a stale CA order: {}", BothDates(source, topology));
  }
}

}  // namespace ibverify
