// Finds the files under the paths that a user gave.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace ibverify {

struct StoredFile {
  std::string path;
  bool named_by_user;
};

// Each file once, however often it is named or linked to: in the order of `paths`, and by name
// within a folder. A folder that cannot be listed, and a link that leads nowhere, are listed as
// files that cannot be read. Throws InputError past a million files.
std::vector<StoredFile> ListFiles(std::span<const std::string> paths);

}  // namespace ibverify
