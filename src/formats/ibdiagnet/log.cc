// ibdiagnet2.log, or what ibdiagnet printed. Each stage has its messages, and a row at the end:
//
//   ---------------------------------------------
//   Links Check
//   -E- Link: ... - Link logical state is INI
//   ---------------------------------------------
//   Summary
//   -I- Stage          Warnings   Errors     Comment
//   -I- Links Check    0          1
#include <fmt/core.h>

#include <map>
#include <utility>

#include "src/fabric/input_error.h"
#include "src/formats/health/devices.h"
#include "src/formats/ibdiagnet/readers.h"

namespace ibverify {
namespace {

constexpr size_t kDetailsOfAStage = 6;

bool Starts(std::string_view text) { return Scanner(text).Take("Running version: \"IBDIAGNET"); }

class Reader {
 public:
  explicit Reader(LineReader& lines) : lines_(lines) {}

  RunFile Read() {
    RunFile file{.path = lines_.name(), .kind = RunFileKind::kLog};
    bool below_rule = false;
    for (std::string_view line; !ended_ && lines_.Next(line);) {
      Scanner scan(line);
      if (!file.unix_seconds) file.unix_seconds = FindRunTime(line);
      if (std::exchange(below_rule, scan.Take("----------"))) {
        stage_ = line;
      } else if (scan.Take("-E-")) {
        Keep(/*error=*/true, scan.rest());
      } else if (scan.Take("-W-")) {
        Keep(/*error=*/false, scan.rest());
      } else if (SameWord(stage_, "Summary") && scan.Take("-I-")) {
        ReadSummaryRow(scan);
      }
    }
    for (std::string_view line; lines_.Next(line);) lines_.Skip();
    if (!ended_ && !last_error_.empty()) {
      totals_.findings.push_back(
          {.is_error = true, .name = "run", .text = "it stopped early: " + last_error_});
    } else if (!ended_) {
      file.parts[Topic::kStageTotals].damage = std::make_exception_ptr(
          InputError(lines_.name(), lines_.line_number(),
                     "the log is cut short: ibdiagnet did not get to the end of its summary"));
    }
    file.Add(Topic::kStageTotals, std::move(totals_));
    return file;
  }

 private:
  void Keep(bool error, std::string_view text) {
    if (error) last_error_ = WithoutKeys(Trim(text));
    std::vector<std::string>& kept = messages_[{stage_, error}];
    if (kept.size() < kDetailsOfAStage) kept.push_back(WithoutKeys(Trim(text)));
  }

  void ReadSummaryRow(Scanner scan) {
    ended_ = scan.Take("You can find detailed");
    std::string stage;
    uint32_t warnings = 0;
    uint32_t errors = 0;
    for (std::string_view word; !scan.Decimal(warnings); stage.append(" ").append(word)) {
      if (!scan.Word(word)) return;  // The heading, or a stage that was skipped.
    }
    if (ended_ || !scan.Decimal(errors)) return;
    stage = Trim(stage);
    for (const auto& [error, count] : {std::pair(true, errors), std::pair(false, warnings)}) {
      if (count == 0) continue;
      totals_.findings.push_back({.is_error = error,
                                  .name = stage,
                                  .text = fmt::format("{} {}{}", count, error ? "error" : "warning",
                                                      count == 1 ? "" : "s"),
                                  .count = count,
                                  .details = messages_[{stage, error}]});
    }
  }

  LineReader& lines_;
  std::string stage_;
  std::map<std::pair<std::string, bool>, std::vector<std::string>> messages_;
  std::string last_error_;
  IbdiagnetFindings totals_{.by_stage = true};
  bool ended_ = false;
};

}  // namespace

Format IbdiagnetLogFormat() {
  return {.name = "ibdiagnet log",
          .starts = Starts,
          .read = [](LineReader& lines, Documents& found) { found.Add(Reader(lines).Read()); }};
}

}  // namespace ibverify
