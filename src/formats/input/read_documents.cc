#include "src/formats/input/read_documents.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <nettle/sha2.h>
#include <oneapi/tbb/parallel_for.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "src/fabric/input_error.h"
#include "src/formats/input/list_files.h"
#include "src/formats/input/recognise.h"
#include "src/formats/input/unpack.h"

namespace ibverify {
namespace {

class OpenFile {
 public:
  explicit OpenFile(const std::string& path)
      : name_(path == "-" ? "stdin" : path),
        descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) Fail();
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { close(descriptor_); }

  Input Stream() const {
    return {name_, [this](char* buffer, size_t capacity) {
              const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor_, buffer, capacity));
              if (count < 0) Fail();
              return static_cast<size_t>(count);
            }};
  }

  std::optional<int64_t> Modified() const {
    struct stat file {};
    if (fstat(descriptor_, &file) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
    return file.st_mtime;
  }

 private:
  [[noreturn]] void Fail() const { throw InputError(name_, std::strerror(errno)); }

  std::string name_;
  int descriptor_;
};

SourceFile ReadPlain(Input& plain, bool named_by_user, std::span<const Format> formats,
                     const ReadOptions& options, Documents& documents) {
  sha256_ctx hash;
  sha256_init(&hash);
  Input watched(plain.name(), [&](char* buffer, size_t capacity) {
    const size_t count = plain.Read(buffer, capacity);
    if (options.hash) sha256_update(&hash, count, reinterpret_cast<uint8_t*>(buffer));
    if (options.progress) options.progress(count);
    return count;
  });
  SourceFile source = ReadRecognised(watched, named_by_user, formats, documents);
  source.named = named_by_user;
  source.modified = plain.modified();
  if (!source.used) return source;
  // A compressed file's checksum comes at its end.
  watched.SkipRest();
  if (options.hash) {
    std::array<uint8_t, SHA256_DIGEST_SIZE> digest{};
    sha256_digest(&hash, digest.size(), digest.data());
    source.sha256 = fmt::format("{:02x}", fmt::join(digest, ""));
  }
  return source;
}

Reading ReadStored(Input& stored, bool named_by_user, std::span<const Format> formats,
                   const ReadOptions& options) {
  Reading reading;
  Unpack(stored, [&](Input& plain, bool is_member) {
    reading.sources.push_back(
        ReadPlain(plain, named_by_user && !is_member, formats, options, reading.documents));
  });
  return reading;
}

Reading ReadFile(const StoredFile& file, std::span<const Format> formats,
                 const ReadOptions& options) {
  // A folder such as /var/log holds files that only root may read.
  if (!file.named_by_user && access(file.path.c_str(), R_OK) != 0) {
    const std::string cause = std::strerror(errno);
    const Format* named = FormatNamed(file.path, formats);
    const bool promised = named != nullptr && named->read;
    // A name such as *.err is also that of many unrelated files, which its area can tell.
    if (!promised || named->read_by_name) {
      return {.sources = {{.path = file.path,
                           .format = std::string(promised ? named->name : ""),
                           .note = cause,
                           .unreadable = true}}};
    }
  }
  const OpenFile open(file.path);
  Input stored = open.Stream();
  if (file.path != "-") stored.SetModified(open.Modified());
  return ReadStored(stored, file.named_by_user, formats, options);
}

}  // namespace

Reading ReadDocuments(std::span<const std::string> paths, std::span<const Format> formats,
                      const ReadOptions& options) {
  const std::vector<StoredFile> files = ListFiles(paths);
  std::vector<Reading> readings(files.size());
  std::vector<std::exception_ptr> failures(files.size());
  tbb::parallel_for(
      tbb::blocked_range<size_t>(0, files.size(), 1),
      [&](const tbb::blocked_range<size_t>& range) {
        try {
          readings[range.begin()] = ReadFile(files[range.begin()], formats, options);
        } catch (const InputError&) {
          failures[range.begin()] = std::current_exception();
        }
      },
      tbb::simple_partitioner());

  Reading all;
  for (size_t i = 0; i < files.size(); ++i) {
    // The first by name rather than by time, so that the message is always the same.
    if (failures[i]) std::rethrow_exception(failures[i]);
    all.documents.Append(readings[i].documents);
    all.sources.insert(all.sources.end(), readings[i].sources.begin(), readings[i].sources.end());
  }
  return all;
}

Reading ReadDocuments(const std::string& name, std::string_view bytes,
                      std::span<const Format> formats) {
  Input stored(name, bytes);
  return ReadStored(stored, /*named_by_user=*/true, formats, {});
}

std::string FormatOfFile(const std::string& path, std::span<const Format> formats) {
  std::string name;
  ReadTextFile(path, [&](LineReader& lines) {
    const Format* format = name.empty() ? FormatOfContent(lines.input(), formats) : nullptr;
    if (format != nullptr) name = format->name;
  });
  // A damaged dump is still all that is left of it.
  const Format* named = FormatNamed(path, formats);
  if (name.empty() && named != nullptr && !named->read_by_name) name = named->name;
  return name;
}

void ReadTextFile(const std::string& path, const std::function<void(LineReader&)>& read) {
  const OpenFile open(path);
  Input stored = open.Stream();
  Unpack(stored, [&](Input& plain, bool) {
    LineReader lines(plain);
    read(lines);
  });
}

}  // namespace ibverify
