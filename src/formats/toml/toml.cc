#include "src/formats/toml/toml.h"

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

// The library recurses, without a limit, on the parts of a dotted key. The first dot after a
// comma is a decimal point, or the first of its key, unless a quote stands between the two.
void RefuseEndlessKeys(const std::string& file, std::string_view text) {
  constexpr size_t kMaxDots = 4096;
  uint64_t line = 1;
  size_t dots = 0;
  bool after_comma = false;
  for (const char c : text) {
    line += c == '\n';
    dots = c == '\n' ? 0 : dots + (c == '.' && !after_comma);
    after_comma = c == ',' || (after_comma && c != '.' && c != '"' && c != '\'');
    if (dots > kMaxDots)
      throw InputError(file, line, fmt::format("a line holds over {} dots", kMaxDots));
  }
}

}  // namespace

toml::table ParseToml(const std::string& file, std::string_view text, std::string_view lead) {
  RefuseEndlessKeys(file, text);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(file, error.source().begin.line,
                     fmt::format("{}{}", lead, error.description()));
  }
}

}  // namespace ibverify
