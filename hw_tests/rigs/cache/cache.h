// The folder ~/.cache/ibverify, where the rigs keep Debian's kernels unpacked.
#pragma once

#include <filesystem>
#include <optional>

namespace ibverify {

// The user's cache folder, which need not exist. Throws std::runtime_error if they have no home.
std::filesystem::path CacheFolder();

// The folder `name` in a cache of this user's, if it holds the file `sign`.
std::optional<std::filesystem::path> FindInCache(const std::filesystem::path& name,
                                                 const std::filesystem::path& sign);

}  // namespace ibverify
