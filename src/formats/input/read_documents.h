// Finds the evidence in files, folders and archives, by content.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/formats/input/format.h"

namespace ibverify {

// One file that was looked at.
struct SourceFile {
  std::string path;
  std::string format;  // Several, comma-separated, if it held several; empty if none.
  bool used = false;
  std::string note;    // Why it was not used, or what of it was.
  std::string sha256;  // Of the decompressed content, where asked for.
  bool named = false;  // The user named this very file, rather than its folder or archive.
  std::optional<int64_t> modified;  // In seconds since 1970. Unknown for a pipe.
  bool unreadable = false;          // A file or folder that could not be opened; `note` says why.
  // The first KiB of a recognised file, where tools say when they ran. It may hold keys, so it
  // goes in no output.
  std::string opening;
};

struct ReadOptions {
  bool hash = false;
  // Called, from any thread, with the number of bytes read since the last call.
  std::function<void(uint64_t bytes)> progress;
};

struct Reading {
  Documents documents;
  std::vector<SourceFile> sources;
};

// Reads files in parallel; "-" is standard input. Unrelated files in a folder
// or an archive are passed over, but one named in `paths` is an InputError.
Reading ReadDocuments(std::span<const std::string> paths, std::span<const Format> formats,
                      const ReadOptions& options = {});

// The same for one file in memory, taken as named by the user.
Reading ReadDocuments(const std::string& name, std::string_view bytes,
                      std::span<const Format> formats);

// The name of the format that a file, or the first such member of an archive, starts with or is
// named for; empty if none. Reads no further than that takes.
std::string FormatOfFile(const std::string& path, std::span<const Format> formats);

// Runs `read` on the decompressed, decoded text of one file, for inputs that an
// option names rather than their content.
void ReadTextFile(const std::string& path, const std::function<void(LineReader&)>& read);

}  // namespace ibverify
