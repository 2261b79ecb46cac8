// Picks words and numbers off a line of text, without allocating.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace ibverify {

constexpr bool IsBlank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

constexpr std::string_view Trim(std::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

// Every step skips blanks first, ignores letter case, and returns whether it
// matched. A step that fails consumes nothing but blanks. Only NextLine()
// crosses the end of a line. The no-break spaces and colour codes that pasting
// brings along count as blanks.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }

  // A space in `words` matches any run of blanks, or none.
  // Inlined, a literal compares in an instruction or two.
  [[gnu::always_inline]] bool Take(std::string_view words) {
    SkipBlanks();
    if (rest_.empty() || Lower(rest_.front()) != Lower(words.front())) return false;
    if (rest_.size() < words.size() || std::memcmp(rest_.data(), words.data(), words.size()) != 0) {
      return TakeLoosely(words);
    }
    rest_.remove_prefix(words.size());
    return true;
  }
  // For optional parts of a chain of steps.
  [[gnu::always_inline]] bool Maybe(std::string_view words) { return Take(words) || true; }

  // A number too large for `value` does not match. Hex may start with 0x.
  template <class T>
  bool Decimal(T& value) {
    return Number(value, 10);
  }
  template <class T>
  bool Hex(T& value) {
    Scanner digits = *this;
    digits.Maybe("0x");
    if (digits.rest_.empty() || IsBlank(digits.rest_.front()) || !digits.Number(value, 16)) {
      return false;
    }
    *this = digits;
    return true;
  }
  // Hex that must start with 0x.
  template <class T>
  bool PrefixedHex(T& value) {
    return Scanner(rest_).Take("0x") && Hex(value);
  }

  // A run of anything but blanks.
  bool Word(std::string_view& word);
  // The trimmed text before the first, or the last, `words` on the line; consumes both.
  bool Until(std::string_view words, std::string_view& text);
  bool UntilLast(std::string_view words, std::string_view& text);
  bool SkipPast(std::string_view words) {
    std::string_view skipped;
    return Until(words, skipped);
  }

  bool AtEnd() {
    SkipBlanks();
    return rest_.empty() || rest_.front() == '\n';
  }
  // Moves to the next line that is not blank.
  bool NextLine();

 private:
  static constexpr char Lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

  void SkipBlanks() {
    while (!rest_.empty() && IsBlank(rest_.front())) rest_.remove_prefix(1);
    if (!rest_.empty() && MayBePasted(rest_.front())) [[unlikely]]
      SkipPastedBlanks();
  }
  static constexpr bool MayBePasted(char c) { return c == '\x1b' || c == '\xc2'; }
  void SkipPastedBlanks();
  bool TakeLoosely(std::string_view words);
  bool SplitAt(size_t offset, std::string_view words, std::string_view& text);

  template <class T>
  bool Number(T& value, int base) {
    if constexpr (std::is_enum_v<T>) {
      std::underlying_type_t<T> raw;
      if (!Number(raw, base)) return false;
      value = static_cast<T>(raw);
    } else {
      SkipBlanks();
      const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value, base);
      if (error != std::errc()) return false;
      rest_.remove_prefix(end - rest_.begin());
    }
    return true;
  }

  std::string_view rest_;
};

}  // namespace ibverify
