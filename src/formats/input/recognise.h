// Picks the format, or formats, of one file and runs their readers.
#pragma once

#include <span>

#include "src/formats/input/read_documents.h"

namespace ibverify {

// How far into a file its data may start. Progress lines above a large
// ibnetdiscover dump take a few megabytes.
inline constexpr size_t kMaxPreambleBytes = 16 << 20;
// How much other text is searched in a file that may well be unrelated.
inline constexpr size_t kMaxUnnamedPreambleBytes = 256 << 10;
// What a reader may keep of one file that is not Format::bulky. A fabric that fills
// the LID space gives a fifth of that in perfquery's output.
inline constexpr uint64_t kMaxKeptBytes = 1 << 30;
inline constexpr size_t kMaxDocuments = 250'000;

// The format whose tools give their files this name, or null.
const Format* FormatNamed(const std::string& path, std::span<const Format> formats);

// The format that the file's content starts with, or null. Consumes nothing.
const Format* FormatOfContent(Input& file, std::span<const Format> formats);

// Throws InputError if a reader does, or if the file is of no known format but
// should be: the user named it, or it has the name of a dump.
SourceFile ReadRecognised(Input& file, bool named_by_user, std::span<const Format> formats,
                          Documents& documents);

}  // namespace ibverify
