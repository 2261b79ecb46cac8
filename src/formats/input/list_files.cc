#include "src/formats/input/list_files.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFiles = 1'000'000;

class FileLister {
 public:
  std::vector<StoredFile> List(std::span<const std::string> paths) && {
    for (const std::string& path : paths) {
      if (std::error_code error; path == "-" || !fs::is_directory(path, error)) {
        if (IsNew(path)) files_.push_back({path, /*named_by_user=*/true});
        continue;
      }
      // A link to a folder above would bring in all that lies beside this one.
      for (fs::path above = fs::canonical(path); above.has_relative_path();) {
        above_.insert(above = above.parent_path());
      }
      AddFolder(path, /*named_by_user=*/true);
      above_.clear();
    }
    return std::move(files_);
  }

 private:
  bool IsNew(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    return !above_.contains(real) && seen_.insert(error ? path : real).second;
  }

  void AddFolder(const fs::path& folder, bool named_by_user) {
    if (!IsNew(folder)) return;
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder, error); entry != fs::end(entry);
         entry.increment(error)) {
      // Such files were left by a run that was killed while it wrote its outputs.
      if (!entry->path().filename().string().starts_with(".ibverify-")) entries.push_back(*entry);
      if (++entries_seen_ > kMaxFiles) {
        throw InputError(folder.string(), fmt::format("the folders hold over {} files", kMaxFiles));
      }
    }
    if (error) files_.push_back({folder, named_by_user});
    std::ranges::sort(entries);
    for (const fs::directory_entry& entry : entries) {
      if (entry.is_directory(error)) {
        AddFolder(entry, /*named_by_user=*/false);
      } else if ((entry.is_regular_file(error) || !entry.exists(error)) && IsNew(entry)) {
        // A dangling link is kept, so that one to a dump is missed aloud.
        files_.push_back({entry.path(), /*named_by_user=*/false});
      }
    }
  }

  std::vector<StoredFile> files_;
  std::set<fs::path> seen_;
  std::set<fs::path> above_;
  size_t entries_seen_ = 0;
};

}  // namespace

std::vector<StoredFile> ListFiles(std::span<const std::string> paths) {
  return FileLister().List(paths);
}

}  // namespace ibverify
