#include "hw_tests/rigs/cache/cache.h"

#include <pwd.h>
#include <unistd.h>

#include <vector>

namespace ibverify {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> Caches() {
  std::vector<fs::path> caches;
  const auto add = [&](const char* start, const char* rest) {
    if (start != nullptr && *start == '/') caches.push_back(fs::path(start) / rest);
  };
  add(getenv("XDG_CACHE_HOME"), "ibverify");
  add(getenv("HOME"), ".cache/ibverify");
  // Bazel gives a test a HOME of its own, unless the test inherits ours.
  if (const passwd* user = getpwuid(getuid())) add(user->pw_dir, ".cache/ibverify");
  return caches;
}

}  // namespace

fs::path CacheFolder() {
  const std::vector<fs::path> caches = Caches();
  if (caches.empty()) throw std::runtime_error("there is no cache folder: set XDG_CACHE_HOME");
  return caches.front();
}

std::optional<fs::path> FindInCache(const fs::path& name, const fs::path& sign) {
  for (const fs::path& cache : Caches()) {
    std::error_code unreadable;
    if (fs::exists(cache / name / sign, unreadable)) return cache / name;
  }
  return std::nullopt;
}

}  // namespace ibverify
