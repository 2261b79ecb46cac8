// Command-line options as plain data, so that the parser, the man page and the
// shell completion all come from one description.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ibverify {

// What an option's value names, if it is a path that the command writes.
enum class Writes : uint8_t { kNothing, kReport, kBaseline, kTopology, kFolder };

struct Option {
  std::string_view name;   // "--plan", or "EVIDENCE" for a positional.
  std::string_view value;  // "FILE"; empty for a flag or a positional.
  std::string_view help;
  std::string_view short_name;  // "-o"
  bool required = false;
  bool repeats = false;
  std::vector<std::string> choices;  // Empty allows any value.
  Writes writes = Writes::kNothing;
};

// What the user gave, by Option::name.
class Arguments {
 public:
  void Add(std::string_view name, std::string value);

  bool Has(std::string_view name) const { return !All(name).empty(); }
  const std::vector<std::string>& All(std::string_view name) const;
  std::optional<std::string> Text(std::string_view name) const;
  // These throw InputError on a value that is not such a number.
  std::optional<uint64_t> Whole(std::string_view name, uint64_t most = UINT64_MAX) const;
  std::optional<double> Real(std::string_view name) const;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

}  // namespace ibverify
