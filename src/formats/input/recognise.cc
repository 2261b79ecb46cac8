#include "src/formats/input/recognise.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "src/fabric/input_error.h"
#include "src/formats/input/prefixed_text.h"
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

// A file's lines, which end in a refusal once a reader has been given too much to keep.
class Budget {
 public:
  Budget(Input& file, const Documents& documents)
      : most_documents_(documents.size() + kMaxDocuments),
        input_(file.name(), [&](char* buffer, size_t capacity) {
          const size_t count = file.Read(buffer, capacity);
          Charge(count, documents.size());
          return count;
        }) {}

  Input& input() { return input_; }
  LineReader& lines() { return lines_; }
  void ChargeTo(const Format& format) { format_ = &format; }
  void CheckDocuments(size_t documents) const {
    if (documents > most_documents_) {
      lines_.Fail(fmt::format("over {} runs, readings or tables in one file", kMaxDocuments));
    }
  }

 private:
  void Charge(size_t bytes, size_t documents) {
    if (format_ == nullptr) return;
    if (!format_->bulky && (kept_ += bytes) > kMaxKeptBytes) {
      lines_.Fail(fmt::format("over {} GiB of {}", kMaxKeptBytes >> 30, format_->name));
    }
    CheckDocuments(documents);
  }

  const size_t most_documents_;
  Input input_;
  LineReader lines_{input_};
  const Format* format_ = nullptr;
  uint64_t kept_ = 0;
};

void Run(const Format& format, Budget& budget, Documents& documents, SourceFile& source) {
  budget.ChargeTo(format);
  if (source.format.find(format.name) == std::string::npos) {
    source.format += fmt::format("{}{}", source.format.empty() ? "" : ", ", format.name);
  }
  if (format.read) format.read(budget.lines(), documents);
  source.used |= format.read != nullptr;
  source.note = source.used ? "" : "not needed by this command";
}

// A paste or a pipe may hold one tool's output after another's.
void RunEach(const Format* format, std::span<const Format> formats, Budget& budget,
             Documents& documents, SourceFile& source) {
  LineReader& lines = budget.lines();
  for (uint64_t started_at = UINT64_MAX; format != nullptr && lines.line_number() != started_at;) {
    started_at = lines.line_number();
    const Format* next = nullptr;
    lines.StopWhere([&](std::string_view text) {
      return (next = FormatStarting(text, formats, /*binary=*/false, format)) != nullptr;
    });
    Run(*format, budget, documents, source);
    format = next;
  }
}

// `plain_start` is where a format starts in the file as it is, if one does.
std::vector<WriterText> WritersOf(Input& input, std::span<const Format> formats,
                                  std::optional<size_t> plain_start, size_t most_text) {
  // Enough to get past a run on this host to one on another, and cheap beside any dump.
  constexpr size_t kPastPlainStart = 16 << 10;
  // Each way to split a line is tried, so the search is shorter than that for plain data.
  most_text = std::min<size_t>(most_text, 2 << 20);
  const auto starts = [&](std::string_view text) {
    return FormatStarting(text, formats, /*binary=*/false) != nullptr;
  };
  return SplitPrefixedText(input,
                           {.starts = starts,
                            .bytes = plain_start ? *plain_start + kPastPlainStart : most_text,
                            .has_plain_data = plain_start.has_value()});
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

const Format* FormatOfContent(Input& file, std::span<const Format> formats) {
  const std::string_view head = file.Peek(LineReader::kLookahead).substr(0, LineReader::kLookahead);
  if (const Format* format = FormatStarting(head, formats, /*binary=*/true)) return format;
  size_t offset = 0;
  if (const Format* format = SearchPreamble(file, formats, kMaxPreambleBytes, offset))
    return format;
  Input start(file.name(), file.Peek(kMaxUnnamedPreambleBytes));
  const std::vector<WriterText> writers = WritersOf(start, formats, {}, kMaxUnnamedPreambleBytes);
  return writers.empty() ? nullptr : FormatStarting(writers[0].text, formats, /*binary=*/false);
}

SourceFile ReadRecognised(Input& file, bool named_by_user, std::span<const Format> formats,
                          Documents& documents) {
  SourceFile source{.path = file.name()};
  Budget budget(file, documents);
  Input& input = budget.input();
  LineReader& lines = budget.lines();
  documents.BeginFile(file.name());
  const std::string opening(lines.Lookahead().substr(0, 1 << 10));
  if (const Format* format = FormatStarting(lines.Lookahead(), formats, /*binary=*/true)) {
    Run(*format, budget, documents, source);
    return source;
  }

  size_t offset = 0;
  const bool is_expected = named_by_user || FormatNamed(input.name(), formats) != nullptr;
  const size_t most_text = is_expected ? kMaxPreambleBytes : kMaxUnnamedPreambleBytes;
  const Format* format = SearchPreamble(input, formats, most_text, offset);
  const std::vector<WriterText> writers = WritersOf(
      input, formats, format != nullptr ? std::optional(offset) : std::nullopt, most_text);
  for (const WriterText& writer : writers) {
    Input text(file.name(), writer.text);
    Budget own(text, documents);
    own.lines().Renumber(writer.line_numbers);
    RunEach(FormatStarting(own.lines().Lookahead(), formats, /*binary=*/false), formats, own,
            documents, source);
    budget.CheckDocuments(documents.size());
  }
  if (!writers.empty()) {
    source.opening = writers[0].text.substr(0, opening.size());
    return source;
  }
  if (format == nullptr) {
    const Format* named = FormatNamed(input.name(), formats);
    const bool empty = input.Peek().find_first_not_of(" \t\r\n") == std::string_view::npos;
    source.opening = opening;
    source.note = empty ? "empty" : "not a format that ibverify reads";
    const bool promised = named != nullptr && named->read;
    if (promised && named->read_by_name) {
      Run(*named, budget, documents, source);
    } else if (promised || named_by_user) {
      // Reading a line throws where its ending is the cause.
      if (std::string_view line; lines.Lookahead().find('\0') == std::string::npos)
        lines.Next(line);
      const std::string cause = empty      ? "the file is empty"
                                : promised ? "the content is not recognised"
                                           : source.note;
      lines.Fail(promised ? fmt::format("{} where its name promises {}", cause, named->name)
                          : cause);
    }
    return source;
  }

  source.opening = opening;
  lines.CountLines(std::ranges::count(input.Peek(0).substr(0, offset), '\n'));
  input.Consume(offset);
  RunEach(format, formats, budget, documents, source);
  return source;
}

}  // namespace ibverify
