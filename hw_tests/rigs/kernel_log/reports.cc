#include "hw_tests/rigs/kernel_log/reports.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

namespace ibverify {
namespace {

constexpr size_t kMostLinesShown = 40;

// How a report's first line starts. KASAN, KCSAN, KFENCE and KMSAN write "BUG: ", and lockdep
// mostly "WARNING: ". Elsewhere in a line these words are ordinary, as in notes on CPU flaws.
constexpr std::string_view kStarts[] = {"WARNING: ",
                                        "BUG: ",
                                        "kernel BUG at ",
                                        "UBSAN: ",
                                        "Unable to handle kernel ",
                                        "watchdog: BUG: ",
                                        "watchdog: Watchdog detected hard LOCKUP",
                                        "NMI watchdog: Watchdog detected hard LOCKUP",
                                        "INFO: task ",
                                        "INFO: rcu_",
                                        "rcu: INFO: rcu_",
                                        "INFO: trying to register non-static key",
                                        "INFO: possible ",
                                        "BUG kmalloc-"};

// These start a report too, but more often go on with one.
constexpr std::string_view kSequels[] = {
    "Oops",           "Internal error: ", "general protection fault", "invalid opcode: ",
    "divide error: ", "stack segment: ",  "double fault: ",           "Kernel panic - "};

bool StartsWithAny(std::string_view line, std::span<const std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return line.starts_with(start); });
}

// Takes off "<4>", "[  12.345678]" and "[ T123]".
std::string_view MessageOf(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  while (line.starts_with('<') || line.starts_with('[')) {
    const size_t end = line.find(line[0] == '<' ? '>' : ']');
    if (end == std::string_view::npos) break;
    line.remove_prefix(end + 1);
  }
  return line.substr(line.starts_with(' '));
}

// The line without the words that differ from one occurrence to the next: CPUs, process ids,
// addresses and offsets.
std::string KeyOf(std::string_view line) {
  std::string key;
  std::vector<std::string> words = absl::StrSplit(std::string(line), ' ', absl::SkipEmpty());
  for (std::string& word : words) {
    word = word.substr(0, word.find("+0x"));
    const bool varies = word.find_first_not_of("0123456789abcdefx#[]:,") == std::string::npos ||
                        word == "CPU:" || word == "PID:" || word.starts_with("CPU#");
    if (!varies) key += (key.empty() ? "" : " ") + word;
  }
  return key;
}

}  // namespace

std::vector<Witness> KernelReports(std::string_view machine, std::string_view log) {
  std::vector<Witness> reports;
  std::map<std::string, size_t> by_key;
  bool in_report = false;
  bool is_first_of_its_kind = false;
  for (const absl::string_view raw :
       absl::StrSplit(absl::string_view(log.data(), log.size()), '\n')) {
    const std::string_view line = MessageOf({raw.data(), raw.size()});
    const bool follows = in_report || (!reports.empty() && line.starts_with("Kernel panic"));
    if (StartsWithAny(line, kStarts) || (!follows && StartsWithAny(line, kSequels))) {
      const auto [known, is_new] = by_key.emplace(KeyOf(line), reports.size());
      if (is_new) {
        reports.push_back(
            {.text = fmt::format("{}: {}", machine, line), .key = known->first, .violations = 0});
      }
      ++reports[known->second].violations;
      in_report = true;
      is_first_of_its_kind = is_new;
    } else if (line.starts_with("---[ end ")) {
      in_report = false;
    } else if (in_report && is_first_of_its_kind && !line.empty() &&
               reports.back().steps.size() < kMostLinesShown) {
      reports.back().steps.emplace_back(line);
    }
  }
  return reports;
}

std::string_view LogAfter(std::string_view log, std::string_view line) {
  const size_t start = line.empty() ? std::string_view::npos : log.rfind(line);
  return start == std::string_view::npos ? log : log.substr(start + line.size());
}

}  // namespace ibverify
