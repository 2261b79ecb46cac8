#include "src/formats/ibdiagnet/run_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <chrono>

namespace ibverify {

void AddCabling(TopologyDump cabling, RunFile& file) {
  for (const Node& node : cabling.topology.nodes()) file.node_guids.push_back(Raw(node.guid));
  std::ranges::sort(file.node_guids);
  file.Add(Topic::kCabling, std::move(cabling));
}

std::optional<int64_t> ParseRunTime(std::string_view text) {
  using namespace std::chrono;  // NOLINT(google-build-using-namespace)
  Scanner scan(text);
  uint16_t y = 0;
  uint8_t m = 0, d = 0, hour = 0, minute = 0, second = 0;
  if (!scan.Decimal(y) || !scan.Take("-") || !scan.Decimal(m) || !scan.Take("-") ||
      !scan.Decimal(d) || !scan.Decimal(hour) || !scan.Take(":") || !scan.Decimal(minute) ||
      !scan.Take(":") || !scan.Decimal(second)) {
    return std::nullopt;
  }
  const year_month_day date{year(y), month(m), day(d)};
  if (!date.ok() || y < 1970 || y > 9999) return std::nullopt;
  seconds time = sys_days(date).time_since_epoch() + hours(hour) + minutes(minute);
  // A zone without letters is named by its offset, as in "+03 +0300".
  int east_of_utc = 0;
  for (std::string_view word; scan.Word(word);) {
    uint16_t hhmm = 0;
    if (word.size() != 5 || !Scanner(word.substr(1)).Decimal(hhmm)) continue;
    east_of_utc = (word.front() == '-' ? -1 : 1) * (hhmm / 100 * 60 + hhmm % 100);
  }
  return (time - minutes(east_of_utc)).count() + second;
}

std::optional<int64_t> FindRunTime(std::string_view text) {
  Scanner scan(text);
  do {
    if (Scanner line = scan; line.Maybe("#") && line.Take("Running timestamp :")) {
      return ParseRunTime(line.rest());
    }
  } while (scan.NextLine());
  return std::nullopt;
}

std::string WithoutKeys(std::string_view text) {
  // P_Keys and Q_Keys are no secrets, and nor are counts of violations.
  const std::string lower = absl::StrReplaceAll(absl::AsciiStrToLower(std::string(text)),
                                                {{"pkey", "----"},
                                                 {"p_key", "-----"},
                                                 {"qkey", "----"},
                                                 {"q_key", "-----"},
                                                 {"partition key", "-------------"}});
  if (lower.find("key") == std::string::npos) return std::string(text);
  std::string safe;
  const auto in_word = [](char c) { return absl::ascii_isalnum(c); };
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::find_if_not(text.begin() + at, text.end(), in_word) - text.begin();
    const std::string_view word = text.substr(at, end - at);
    const bool hex = std::ranges::all_of(word, absl::ascii_isxdigit) &&
                     (word.size() >= 8 || std::ranges::any_of(word, absl::ascii_isdigit));
    safe += hex || std::string_view(lower).substr(at, word.size()).starts_with("0x") ? "<hidden>"
                                                                                     : word;
    safe += text.substr(end, 1);
    at = end + 1;
  }
  return safe;
}

}  // namespace ibverify
