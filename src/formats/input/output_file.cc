#include "src/formats/input/output_file.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

namespace fs = std::filesystem;

// The descriptor by which the shell handed us this file, or -1.
int InheritedDescriptor(const fs::path& path, const struct stat& file) {
  std::error_code unresolved;
  const bool by_number = fs::equivalent(path.parent_path(), "/proc/self/fd", unresolved);
  for (const int descriptor :
       {by_number ? std::atoi(path.filename().c_str()) : -1, STDOUT_FILENO, STDERR_FILENO}) {
    struct stat open {};
    if (fstat(descriptor, &open) == 0 && open.st_dev == file.st_dev && open.st_ino == file.st_ino) {
      return descriptor;
    }
  }
  return -1;
}

int OpenNameless(const fs::path& folder, mode_t mode) {
  // ibsim's library replaces open(), and drops the mode unless O_CREAT is set.
  const int descriptor = openat(AT_FDCWD, folder.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, mode);
  if (descriptor >= 0 || errno != EOPNOTSUPP) return descriptor;
  // NFS, where clusters keep their home folders, has no O_TMPFILE.
  const fs::path name = HiddenName(folder);
  const int named = open(name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (named >= 0) unlink(name.c_str());
  return named;
}

bool Copy(int from, const std::string& to) {
  struct stat file {};
  fstat(from, &file);
  const int copy = open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file.st_mode);
  if (copy < 0) return false;
  off_t done = 0;
  while (done < file.st_size && sendfile(copy, from, &done, file.st_size - done) > 0) continue;
  return close(copy) == 0 && done == file.st_size;
}

}  // namespace

fs::path HiddenName(const fs::path& folder) {
  return folder / fmt::format(".ibverify-{:08x}", std::random_device()());
}

OutputFile::OutputFile(const fs::path& path, bool folder_comes_later) : name_(path) {
  struct stat existing {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  const int inherited = exists ? InheritedDescriptor(path, existing) : -1;
  is_stream_ = inherited >= 0 || (exists && !S_ISREG(existing.st_mode));
  // Renaming onto a symbolic link would replace the link, not its file.
  std::error_code unresolved;
  target_ = fs::weakly_canonical(fs::absolute(path, unresolved), unresolved);
  if (unresolved) target_ = path;
  if (inherited >= 0) {
    descriptor_ = fcntl(inherited, F_DUPFD_CLOEXEC, 0);
  } else if (is_stream_) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (!exists || access(path.c_str(), W_OK) == 0) {
    fs::path folder = target_.parent_path();
    while (folder_comes_later && folder.has_relative_path() && !fs::exists(folder, unresolved)) {
      folder = folder.parent_path();
    }
    descriptor_ = OpenNameless(folder, exists ? existing.st_mode & ACCESSPERMS : DEFFILEMODE);
  }
  if (descriptor_ < 0) Fail();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!staged_.empty()) unlink(staged_.c_str());
}

void OutputFile::Write(std::string_view bytes) {
  if (is_stream_) {
    streamed_ += bytes;
  } else {
    WriteTo(descriptor_, bytes);
  }
}

void OutputFile::Stage() {
  if (is_stream_ || !staged_.empty()) return;
  staged_ = HiddenName(target_.parent_path());
  const std::string nameless = fmt::format("/proc/self/fd/{}", descriptor_);
  // Only a file from O_TMPFILE can be given a name again.
  if (linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, staged_.c_str(), AT_SYMLINK_FOLLOW) != 0 &&
      !Copy(descriptor_, staged_)) {
    Fail();
  }
  if (close(std::exchange(descriptor_, -1)) != 0) Fail();
}

void OutputFile::Commit() {
  if (is_stream_) return WriteTo(descriptor_, std::exchange(streamed_, {}));
  Stage();
  if (rename(staged_.c_str(), target_.c_str()) != 0) Fail();
  staged_.clear();
}

void OutputFile::WriteTo(int descriptor, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) Fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::Fail() const {
  throw InputError(name_, fmt::format("cannot write: {}", std::strerror(errno)));
}

void WriteFile(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.Write(bytes);
  file.Commit();
}

}  // namespace ibverify
