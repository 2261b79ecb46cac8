#include "src/formats/input/recognise.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

const Format* FormatStarting(std::string_view text, std::span<const Format> formats, bool binary,
                             const Format* except = nullptr) {
  const auto found = std::ranges::find_if(formats, [&](const Format& format) {
    return format.binary == binary && &format != except && format.starts(text);
  });
  return found == formats.end() ? nullptr : &*found;
}

// Finds the first line at which a format starts. Consumes nothing, so that a
// reader chosen by name still gets the whole file.
const Format* SearchPreamble(Input& input, std::span<const Format> formats, size_t most_text,
                             size_t& offset) {
  constexpr size_t kStep = LineReader::kMaxLineLength + LineReader::kLookahead;
  for (size_t text_bytes = offset = 0; offset < kMaxPreambleBytes && text_bytes < most_text;) {
    if (input.Peek(0).size() < offset + kStep) input.Peek(2 * offset + kStep);
    const std::string_view text = input.Peek(0).substr(offset, kStep);
    const std::string_view line = text.substr(0, text.find('\n'));
    if (line.size() > LineReader::kMaxLineLength || line.find('\0') != std::string_view::npos) {
      break;
    }
    if (const Format* format =
            FormatStarting(text.substr(0, LineReader::kLookahead), formats, /*binary=*/false)) {
      return format;
    }
    if (line.size() == text.size()) break;
    offset += line.size() + 1;
    if (!Scanner(line).Take("DR path")) text_bytes += line.size() + 1;
  }
  return nullptr;
}

void Run(const Format& format, LineReader& lines, Documents& documents, SourceFile& source) {
  if (source.format.find(format.name) == std::string::npos) {
    source.format += fmt::format("{}{}", source.format.empty() ? "" : ", ", format.name);
  }
  if (format.read) format.read(lines, documents);
  source.used |= format.read != nullptr;
  source.note = source.used ? "" : "not needed by this command";
}

}  // namespace

const Format* FormatNamed(const std::string& path, std::span<const Format> formats) {
  std::filesystem::path name = std::filesystem::path(path).filename();
  // macOS adds such a companion to each file that it archives.
  if (name.string().starts_with("._")) return nullptr;
  for (const char* compressed : {".gz", ".xz", ".bz2", ".zst", ".lz4"}) {
    if (name.extension() == compressed) name = name.stem();
  }
  for (const Format& format : formats) {
    for (const std::string_view glob : format.file_names) {
      if (fnmatch(std::string(glob).c_str(), name.c_str(), FNM_CASEFOLD) == 0) return &format;
    }
  }
  return nullptr;
}

SourceFile ReadRecognised(Input& input, bool named_by_user, std::span<const Format> formats,
                          Documents& documents) {
  SourceFile source{.path = input.name()};
  LineReader lines(input);
  if (const Format* format = FormatStarting(lines.Lookahead(), formats, /*binary=*/true)) {
    Run(*format, lines, documents, source);
    return source;
  }

  size_t offset = 0;
  const Format* format = SearchPreamble(
      input, formats,
      named_by_user || FormatNamed(input.name(), formats) != nullptr ? kMaxPreambleBytes
                                                                     : kMaxUnnamedPreambleBytes,
      offset);
  if (format == nullptr) {
    const Format* named = FormatNamed(input.name(), formats);
    const bool empty = input.Peek().find_first_not_of(" \t\r\n") == std::string_view::npos;
    source.note = empty ? "empty" : "not a format that ibverify reads";
    if (named != nullptr && named->read_by_name) {
      Run(*named, lines, documents, source);
    } else if (named != nullptr && named->read) {
      lines.Fail(fmt::format("{} where its name promises {}",
                             empty ? "the file is empty" : "the content is not recognised",
                             named->name));
    } else if (named_by_user) {
      lines.Fail(empty ? "the file is empty" : source.note);
    }
    return source;
  }

  lines.CountLines(std::ranges::count(input.Peek(0).substr(0, offset), '\n'));
  input.Consume(offset);
  // A paste or a pipe may hold one tool's output after another's.
  for (uint64_t started_at = UINT64_MAX; format != nullptr && lines.line_number() != started_at;) {
    started_at = lines.line_number();
    const Format* next = nullptr;
    lines.StopWhere([&](std::string_view text) {
      return (next = FormatStarting(text, formats, /*binary=*/false, format)) != nullptr;
    });
    Run(*format, lines, documents, source);
    format = next;
  }
  return source;
}

}  // namespace ibverify
