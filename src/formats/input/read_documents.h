// Finds the evidence in files, folders and archives, by content.
#pragma once

#include <cstdint>
#include <functional>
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
  std::string note;    // Why it was not used.
  std::string sha256;  // Of the decompressed content, where asked for.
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

// Runs `read` on the decompressed, decoded text of one file, for inputs that an
// option names rather than their content.
void ReadTextFile(const std::string& path, const std::function<void(LineReader&)>& read);

}  // namespace ibverify
