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
#include <filesystem>
#include <set>

#include "src/fabric/input_error.h"
#include "src/formats/input/recognise.h"
#include "src/formats/input/unpack.h"

namespace ibverify {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFiles = 1'000'000;

struct StoredFile {
  std::string path;
  bool named_by_user;
};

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

// Lists each file once, however often it is named or linked to.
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
  Reading reading = ReadStored(stored, file.named_by_user, formats, options);
  for (SourceFile& source : reading.sources) {
    if (source.path == file.path) source.modified = open.Modified();
  }
  return reading;
}

}  // namespace

Reading ReadDocuments(std::span<const std::string> paths, std::span<const Format> formats,
                      const ReadOptions& options) {
  const std::vector<StoredFile> files = FileLister().List(paths);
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
