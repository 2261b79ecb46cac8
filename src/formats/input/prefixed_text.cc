#include "src/formats/input/prefixed_text.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <optional>

#include "src/fabric/input_error.h"
#include "src/formats/input/line_prefix.h"
#include "src/formats/input/line_reader.h"

namespace ibverify {
namespace {

constexpr size_t kMostPieces = 6;

// The pieces at the front of a line, taken one at a time.
struct Prefix {
  std::string_view rest;
  std::string shape;   // The kind of each piece.
  std::string writer;  // Their labels.

  bool TakePiece() {
    const bool after_time = shape.find(LinePrefix::kTime) != std::string::npos;
    const std::optional<LinePrefix> piece = TakeLinePrefix(rest, after_time);
    if (!piece) return false;
    shape += piece->kind;
    (writer += piece->label) += '\n';
    return true;
  }
  bool TakeShape(std::string_view wanted) {
    while (shape.size() < wanted.size() && wanted.starts_with(shape) && TakePiece()) continue;
    return shape == wanted;
  }
};

std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

void Append(WriterText& writer, std::string_view text, uint32_t number, bool ends_line = true) {
  if (writer.text.empty() || writer.text.back() == '\n') {
    if (text.empty() && !ends_line) return;
    writer.line_numbers.push_back(number);
  }
  writer.text += text;
  if (ends_line) writer.text += '\n';
}

// Texts by writer, in order of first appearance.
class Writers {
 public:
  WriterText& operator[](const std::string& writer) {
    const auto [entry, is_new] = index_.try_emplace(writer, texts.size());
    return is_new ? texts.emplace_back() : texts[entry->second];
  }

  std::vector<WriterText> texts;

 private:
  absl::flat_hash_map<std::string, size_t> index_;
};

// Drops the lines above the first at which a format starts and whose number `suits`. False, and
// changes nothing, if there is none.
template <class Suits>
bool TrimToFormat(WriterText& writer, const PrefixSearch& search, Suits suits) {
  std::string_view rest = writer.text;
  for (auto number = writer.line_numbers.begin(); !rest.empty(); ++number, TakeLine(rest)) {
    if (search.starts(rest.substr(0, LineReader::kLookahead)) && suits(*number)) {
      writer.text.erase(0, writer.text.size() - rest.size());
      writer.line_numbers.erase(writer.line_numbers.begin(), number);
      return true;
    }
  }
  return false;
}

bool TrimToFormat(WriterText& writer, const PrefixSearch& search) {
  return TrimToFormat(writer, search, [](uint32_t) { return true; });
}

// The shape of the prefix behind which a format starts soonest.
std::optional<std::string> FindShape(std::string_view head, const PrefixSearch& search) {
  std::vector<std::string_view> from_line{{}};  // The text from each line on, by its number.
  absl::flat_hash_map<std::string, Writers> by_shape;
  for (std::string_view rest = head; !rest.empty();) {
    from_line.push_back(rest.substr(0, LineReader::kLookahead));
    for (Prefix prefix{TakeLine(rest)}; prefix.shape.size() < kMostPieces && prefix.TakePiece();) {
      Append(by_shape[prefix.shape][prefix.writer], prefix.rest, from_line.size() - 1);
    }
  }
  std::optional<std::tuple<uint32_t, size_t, std::string>> best;
  for (auto& [shape, writers] : by_shape) {
    const auto is_prefixed = [&, &shape = shape](uint32_t number) {
      if (!search.has_plain_data) return true;
      // A logger may put its prefix on only the first line of a message.
      std::string_view text = from_line[number];
      TakeLine(text);
      if (!Prefix{TakeLine(text)}.TakeShape(shape)) return false;
      // Some formats start with a word or a date of their own, but none with a rank or a year.
      unsigned digits = 0;
      return Scanner(from_line[number]).Decimal(digits) || !search.starts(from_line[number]);
    };
    for (WriterText& writer : writers.texts) {
      if (!TrimToFormat(writer, search, is_prefixed)) continue;
      const std::tuple found(writer.line_numbers.front(), shape.size(), shape);
      if (!best || found < *best) best = found;
    }
  }
  return best ? std::optional(std::get<2>(*best)) : std::nullopt;
}

// mpirun tags each piece of output that reaches it, so a tag may stand in the middle of a line.
size_t FindInnerTag(std::string_view text, std::string_view shape) {
  if (!shape.ends_with(LinePrefix::kStream)) return text.npos;
  const size_t stream = text.find("]<std");
  const size_t tag = stream == text.npos ? stream : text.rfind('[', stream);
  return tag != text.npos && Prefix{text.substr(tag)}.TakeShape(shape) ? tag : text.npos;
}

Writers Split(std::string_view text, std::string_view shape) {
  Writers writers;
  for (uint32_t number = 1; !text.empty(); ++number) {
    for (Prefix prefix{TakeLine(text)}; prefix.TakeShape(shape);) {
      const size_t tag = FindInnerTag(prefix.rest, shape);
      Append(writers[prefix.writer], prefix.rest.substr(0, tag), number, tag == text.npos);
      if (tag == text.npos) break;
      prefix = {prefix.rest.substr(tag)};
    }
  }
  return writers;
}

void AppendAll(WriterText& to, const WriterText& more, uint32_t after_line = 0) {
  if (!to.text.ends_with('\n')) to.text += '\n';
  std::string_view rest = more.text;
  for (const uint32_t number : more.line_numbers) {
    const std::string_view line = TakeLine(rest);
    if (number > after_line) Append(to, line, number);
  }
}

}  // namespace

std::vector<WriterText> SplitPrefixedText(Input& file, const PrefixSearch& search) {
  const std::string_view head = file.Peek(search.bytes).substr(0, search.bytes);
  const std::optional<std::string> shape = FindShape(head.substr(0, head.find('\0')), search);
  if (!shape) return {};

  std::string text;
  for (std::string_view more; !(more = file.Peek()).empty(); file.Consume(more.size())) {
    text += more;
    if (text.size() > kMaxPrefixedBytes) {
      throw InputError(file.name(),
                       fmt::format("its lines have prefixes, and it is over {} GiB; give each "
                                   "host's output as a file of its own",
                                   kMaxPrefixedBytes >> 30));
    }
  }

  std::vector<WriterText> with_format, others;
  std::vector<bool> taken(std::ranges::count(text, '\n') + 2);
  Writers writers = Split(text, *shape);
  for (WriterText& writer : writers.texts) {
    const std::vector<uint32_t> numbers = writer.line_numbers;
    const bool has_format = TrimToFormat(writer, search);
    for (const uint32_t number : numbers) taken[number] = taken[number] || has_format;
    (has_format ? with_format : others).push_back(std::move(writer));
  }
  if (with_format.empty()) throw InputError(file.name(), "its line prefixes are not understood");

  // What looks like another writer's prefix may be the data of a tool that ran without one.
  WriterText plain;
  std::string_view rest = text;
  for (uint32_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = TakeLine(rest);
    if (!taken[number]) Append(plain, line, number);
  }
  const bool has_plain_data = TrimToFormat(plain, search);
  // The text around a quotation is a person's, and no tool's.
  if (!shape->ends_with(LinePrefix::kQuote)) {
    for (const WriterText& other : others) AppendAll(with_format.back(), other);
    if (!has_plain_data) AppendAll(with_format.back(), plain, with_format[0].line_numbers[0]);
  }
  if (has_plain_data) with_format.push_back(std::move(plain));
  return with_format;
}

}  // namespace ibverify
