#include "src/formats/input/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "src/fabric/input_error.h"

namespace ibverify {

OutputFile::OutputFile(const std::filesystem::path& path) : target_(path) {
  struct stat existing {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    // Renaming onto a symbolic link would replace the link, not its file.
    if (exists) target_ = std::filesystem::canonical(path);
    temporary_ = target_.parent_path() / fmt::format(".ibverify-{:08x}", std::random_device()());
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                       exists ? existing.st_mode & ACCESSPERMS : DEFFILEMODE);
  }
  if (descriptor_ < 0) Fail();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) Fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::Commit() {
  if (close(std::exchange(descriptor_, -1)) != 0) Fail();
  if (!temporary_.empty() && rename(temporary_.c_str(), target_.c_str()) != 0) Fail();
  temporary_.clear();
}

void OutputFile::Fail() const {
  throw InputError(target_.string(), fmt::format("cannot write: {}", std::strerror(errno)));
}

void WriteFile(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.Write(bytes);
  file.Commit();
}

}  // namespace ibverify
