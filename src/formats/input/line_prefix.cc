#include "src/formats/input/line_prefix.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

constexpr size_t kLongestLabel = 200;

// In a pattern, 9 is a digit, A a letter, _ a digit or a space, and ? any character.
bool TakePattern(std::string_view& text, std::string_view pattern) {
  const auto fits = [](char found, char wanted) {
    const bool digit = absl::ascii_isdigit(found);
    return wanted == '9'   ? digit
           : wanted == 'A' ? absl::ascii_isalpha(found)
           : wanted == '_' ? digit || found == ' '
                           : wanted == '?' || found == wanted;
  };
  if (!std::ranges::equal(text.substr(0, pattern.size()), pattern, fits)) return false;
  text.remove_prefix(pattern.size());
  return true;
}

bool TakeAny(std::string_view& text, std::initializer_list<std::string_view> patterns) {
  return std::ranges::any_of(patterns, [&](auto pattern) { return TakePattern(text, pattern); });
}

bool TakeTime(std::string_view& text) {
  if (TakeAny(text, {"AAA AAA _9 99:99:99", "AAA AAA 9 99:99:99"})) {
    TakeAny(text, {" 9999", " AAA 9999", " AAAA 9999"});
    return true;
  }
  if (!TakeAny(text, {"9999?99?99?99:99:99", "99?99?9999 99:99:99", "AAA _9 99:99:99", "99:99:99",
                      "9999999999"})) {
    return false;
  }
  if (TakeAny(text, {".9", ",9"})) {
    while (TakePattern(text, "9")) continue;
  }
  TakeAny(text, {"Z", "+99:99", "-99:99", "+9999", "-9999"});
  return true;
}

bool IsSeconds(std::string_view text) {
  return std::ranges::count(text, '.') == 1 && text.find_first_not_of(" .0123456789") == text.npos;
}

std::optional<LinePrefix> TakeQuote(std::string_view& text) {
  const std::string_view quote = text.substr(0, text.find_first_not_of("> "));
  text.remove_prefix(quote.rfind('>') + 1);
  // Mail programs differ in whether they put spaces between the marks.
  return LinePrefix{LinePrefix::kQuote,
                    std::string_view(">>>>>>>>").substr(0, std::ranges::count(quote, '>'))};
}

std::optional<LinePrefix> TakeBracket(std::string_view& text) {
  const size_t end = text.substr(0, kLongestLabel).find(text[0] == '[' ? ']' : ')');
  if (end == text.npos) return {};
  std::string_view label = text.substr(1, end - 1);
  text.remove_prefix(end + 1);
  TakePattern(text, ":");
  if (IsSeconds(label)) return LinePrefix{LinePrefix::kTime};
  const bool is_time = TakeTime(label);
  return LinePrefix{is_time ? LinePrefix::kTime : LinePrefix::kBracket, label};
}

std::optional<LinePrefix> TakeName(std::string_view& text, bool after_time) {
  Scanner scan(text.substr(0, kLongestLabel));
  std::string_view word;
  scan.Word(word);
  text.remove_prefix(word.size());
  if (word.size() > 1 && word.ends_with(':')) return LinePrefix{LinePrefix::kName, word};
  if (scan.Take("|")) {
    text.remove_prefix(scan.rest().data() - text.data());
    return LinePrefix{LinePrefix::kName, word};
  }
  // OpenSM's log has "->" before its messages, and is a format of its own.
  if (!after_time || word == "->") return {};
  return LinePrefix{LinePrefix::kWord, word == "stderr" ? "stdout" : word};
}

std::optional<LinePrefix> TakePiece(std::string_view& text, bool after_time) {
  if (text[0] == '>') return TakeQuote(text);
  if (text[0] == '[' || text[0] == '(') return TakeBracket(text);
  if (TakeAny(text, {"<stdout>:", "<stderr>:"})) return LinePrefix{LinePrefix::kStream};
  if (after_time || !TakeTime(text)) return TakeName(text, after_time);
  TakePattern(text, ":");
  return LinePrefix{LinePrefix::kTime};
}

}  // namespace

std::optional<LinePrefix> TakeLinePrefix(std::string_view& line, bool after_time) {
  Scanner scan(line);
  if (scan.AtEnd()) return {};
  std::string_view rest = scan.rest();
  const std::optional<LinePrefix> piece = TakePiece(rest, after_time);
  if (!piece) return {};
  if (piece->kind != LinePrefix::kStream) TakeAny(rest, {" ", "\t"});
  line = rest;
  return piece;
}

}  // namespace ibverify
