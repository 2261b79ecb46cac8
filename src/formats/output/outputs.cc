#include "src/formats/output/outputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <optional>
#include <set>
#include <utility>

#include "src/fabric/input_error.h"
#include "src/formats/input/output_file.h"
#include "src/formats/output/transaction.h"

namespace ibverify {
namespace {

namespace fs = std::filesystem;

// What tells a regular file from every other, whatever name or link it is reached by.
using Inode = std::pair<dev_t, ino_t>;

std::optional<Inode> InodeOf(const std::string& path) {
  struct stat file {};
  const int status = path == "-" ? fstat(STDIN_FILENO, &file) : stat(path.c_str(), &file);
  if (status != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
  return Inode(file.st_dev, file.st_ino);
}

struct Claimed {
  Claimed(const fs::path& path, bool folder_comes_later, Replacing replacing)
      : path(path), file(path, folder_comes_later), replacing(std::move(replacing)) {}

  void RefuseIfAmong(const std::set<Inode>& inputs) const {
    if (existing && !replacing.renews && inputs.contains(*existing)) {
      throw InputError(path.string(), "is an input, and would be overwritten");
    }
  }

  fs::path path;
  OutputFile file;
  Replacing replacing;
  std::optional<Inode> existing = InodeOf(path);
  bool written = false;
};

fs::path Resolved(const fs::path& folder) {
  std::error_code unresolved;
  return fs::weakly_canonical(fs::absolute(folder / "", unresolved), unresolved) / "";
}

}  // namespace

struct Outputs::State {
  std::set<Inode> inputs;
  std::set<fs::path> folders;
  std::list<Claimed> claims;
};

Outputs::Outputs() : state_(std::make_unique<State>()) {}
Outputs::~Outputs() = default;

void Outputs::Protect(const std::string& path) {
  const std::optional<Inode> inode = InodeOf(path);
  if (!inode || !state_->inputs.insert(*inode).second) return;
  for (const Claimed& claim : state_->claims) claim.RefuseIfAmong(state_->inputs);
}

void Outputs::AllowFolder(const fs::path& folder) { state_->folders.insert(Resolved(folder)); }

void Outputs::Claim(const fs::path& path, const Replacing& replacing) {
  std::list<Claimed> added;
  const bool in_new_folder = state_->folders.contains(Resolved(path.parent_path()));
  const Claimed& claim = added.emplace_back(path, in_new_folder, replacing);
  std::error_code unknown;
  for (const Claimed& other : state_->claims) {
    if (other.file.target() == claim.file.target() && !fs::is_character_file(path, unknown)) {
      throw InputError(path.string(), "is given for two outputs");
    }
  }
  claim.RefuseIfAmong(state_->inputs);
  if (claim.existing && !claim.file.is_stream() && replacing.objection &&
      !fs::is_empty(path, unknown)) {
    const std::string objection = replacing.objection(path);
    if (!objection.empty()) throw InputError(path.string(), objection);
  }
  state_->claims.splice(state_->claims.end(), added);
}

TextSink Outputs::Open(const fs::path& path) {
  const auto claim = std::ranges::find(state_->claims, path, &Claimed::path);
  if (claim == state_->claims.end()) throw std::logic_error(path.string() + " was not claimed");
  claim->written = true;
  return [&file = claim->file](std::string_view bytes) { file.Write(bytes); };
}

void Outputs::Commit() {
  std::list<Claimed> claims = std::exchange(state_->claims, {});
  std::set<fs::path> renewed_folders;
  for (Claimed& claim : claims) {
    // What a stream was given cannot be taken back, and it may block for as long as its reader
    // likes.
    if (claim.written && claim.file.is_stream()) claim.file.Commit();
    if (claim.written && claim.replacing.removes_stale) {
      renewed_folders.insert(claim.path.parent_path());
    }
  }
  claims.remove_if([&](const Claimed& claim) {
    const bool is_stale =
        claim.replacing.removes_stale && renewed_folders.contains(claim.path.parent_path());
    return claim.file.is_stream() || !(claim.written || is_stale);
  });

  Transaction transaction;
  // Staged files go before the transaction undoes the folders that they are in.
  std::list<Claimed> files = std::move(claims);
  for (Claimed& claim : files) {
    if (!claim.written) continue;
    transaction.MakeFolder(claim.file.target().parent_path());
    claim.file.Stage();
  }
  for (Claimed& claim : files) {
    if (claim.written) {
      transaction.Replace(claim.file);
    } else {
      transaction.Remove(claim.path);
    }
  }
  transaction.Keep();
}

}  // namespace ibverify
