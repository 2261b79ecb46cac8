#include "src/formats/nccl/nccl_tests.h"

#include <algorithm>
#include <utility>

#include "src/fabric/input_error.h"
#include "src/formats/failures/failures.h"
#include "src/formats/nccl/collective.h"
#include "src/formats/perftest/fields.h"

namespace ibverify {
namespace nccl {
namespace {

using perftest::Located;

// Takes the '#' that most lines have, and that Markdown may have eaten.
Scanner Comment(std::string_view text) {
  Scanner scan(text);
  scan.Maybe("#");
  return scan;
}

bool IsTitle(Scanner& scan) { return scan.Take("Collective test starting:"); }
bool IsParameters(Scanner scan) { return scan.Take("nThread") && scan.SkipPast("minBytes"); }

// "node-1: Test NCCL failure common.cu:1005 'unhandled system error'"
bool IsOwnFailure(std::string_view text) {
  Scanner scan(text);
  std::string_view host;
  if (scan.Take("..")) return scan.SkipPast(": Test failure");
  // The host may have been taken for a prefix.
  if (Scanner after = scan; after.Word(host) && host.ends_with(':')) scan = after;
  if (!scan.Take("Test ")) return false;
  return scan.Take("timeout (") ||
         ((scan.Take("NCCL") || scan.Take("CUDA") || scan.Take("HIP")) && scan.Take("failure"));
}

bool IsFailure(std::string_view line) {
  constexpr std::string_view kMarks[] = {"Test NCCL failure",        "Test CUDA failure",
                                         "Test HIP failure",         ": Test failure",
                                         ": Test timeout",           "Invalid number of GPUs",
                                         "_perf: command not found", "_perf: No such file"};
  Scanner task(line);
  return MentionsFailedProcess(line) ||
         std::ranges::any_of(kMarks, [&](auto words) { return Scanner(line).SkipPast(words); }) ||
         (task.Take("srun: error:") && task.SkipPast(": task"));
}

bool Starts(std::string_view text) {
  Scanner scan = Comment(text);
  return IsParameters(scan) || IsTitle(scan) || Table::IsHeading(text) || IsOwnFailure(text) ||
         Table::Fitting(text);
}

// Where ":PID:TID [GPU]" stands in a line of NCCL's log, or npos.
size_t FindLogMessage(std::string_view line) {
  const size_t level = std::min({line.find(" NCCL "), line.find(" RCCL "), line.find(" MSCCL ")});
  for (size_t colon = line.find(':'); level != line.npos && colon < level;
       colon = line.find(':', colon + 1)) {
    Scanner scan(line.substr(colon + 1));
    uint64_t id = 0;
    if (scan.Decimal(id) && scan.Take(":") && scan.Decimal(id) && scan.Take("[")) return colon;
  }
  return line.npos;
}

class Reader {
 public:
  Reader(LineReader& lines, Documents& documents) : lines_(lines), documents_(documents) {}

  void Read() {
    for (std::string_view line; lines_.Next(line);) {
      if (const size_t log = FindLogMessage(line); log != line.npos) {
        ReadPieceOfRow(BeforeHost(line.substr(0, log)));
      } else if (!ReadLine(line)) {
        lines_.Skip();
      }
    }
    if (stage_ == Stage::kNone) {
      documents_.Add(
          PerftestNote{.subject = lines_.name(), .failure = run_.failure, .stands_alone = true});
    }
    Finish();
  }

 private:
  enum class Stage : uint8_t { kNone, kTitle, kParameters, kTable, kBounds, kAverage };

  bool ReadLine(std::string_view line) {
    Scanner scan = Comment(line);
    std::string_view word;
    if (IsFailure(line) || IsOwnFailure(line)) {
      Fail(line.substr(0, 300));
    } else if (IsTitle(scan) && scan.Word(word)) {
      Reach(Stage::kTitle);
      run_.program = word.substr(word.rfind('/') + 1);
    } else if (IsParameters(scan)) {
      Reach(Stage::kParameters);
    } else if (Table::IsHeading(line)) {
      Reach(Stage::kTable);
      table_.emplace(line);
      run_.times_the_collective = table_->times_the_collective();
    } else if (scan.Take("Rank")) {
      return stage_ <= Stage::kTable && ReadRank(scan);
    } else if (scan.Take("Out of bounds values :")) {
      ReadBounds(scan);
    } else if (scan.Take("Avg bus bandwidth :")) {
      ReadAverage(scan, line);
    } else {
      return ReadPieceOfRow(line);
    }
    return true;
  }

  // "0 Group 0 Pid 8756 on node-1 device 0 [0000:18:00] NVIDIA H100"
  bool ReadRank(Scanner scan) {
    uint32_t rank = 0;
    std::string_view process, host;
    if (!(scan.Decimal(rank) && scan.Until("on", process) && scan.Word(host) &&
          scan.Take("device") && scan.SkipPast("]"))) {
      return false;
    }
    if (run_.ranks == 0) {
      run_.gpu = Trim(scan.rest());
      run_.first_process = fmt::format("{} {}", host, process);
    }
    run_.ranks = std::max<uint64_t>(run_.ranks, uint64_t{rank} + 1);
    run_.hosts.emplace(host);
    return true;
  }

  // A row is printed in pieces, so NCCL's log may break into it, with no space before the host.
  std::string_view BeforeHost(std::string_view text) const {
    if (unfinished_row_.empty() && !Table::StartsRow(text)) return {};
    const size_t word = text.find_last_of(" \t") + 1;
    for (size_t host = word; host < text.size(); ++host) {
      const std::string_view name = text.substr(host);
      if (run_.hosts.contains(name) || run_.hosts.contains(name.substr(0, name.find('.')))) {
        return text.substr(0, host);
      }
    }
    // The first letter is the host's, unless it starts a word of the row.
    Scanner scan(text.substr(word));
    for (const char* known : {"N/A", "sum", "prod", "max", "min", "avg", "mulsum", "none"}) {
      if (scan.Take(known)) return text.substr(0, text.size() - scan.rest().size());
    }
    size_t end = std::min(text.find_first_not_of("-.0123456789", word), text.size());
    if (text.substr(end).starts_with("e-") || text.substr(end).starts_with("e+")) end += 4;
    return text.substr(0, end);
  }

  bool ReadPieceOfRow(std::string_view text) {
    constexpr size_t kLongestRow = 1024;
    double number = 0;
    if (Table::StartsRow(text)) {
      if (stage_ != Stage::kTable) {
        std::optional<Table> table = Table::Fitting(text);
        if (!table) return false;
        Reach(Stage::kTable);
        table_ = std::move(table);
      }
      TakeRow(/*has_ended=*/true);
      row_line_ = lines_.line_number();
    } else if (Scanner scan(text); unfinished_row_.empty() || !perftest::TakeReal(scan, number)) {
      if (stage_ == Stage::kTable && IsRestOfRow(text)) NoteDamage(lines_.line_number());
      return false;
    }
    (unfinished_row_ += ' ') += text;
    TakeRow(/*has_ended=*/unfinished_row_.size() > kLongestRow);
    return true;
  }

  // Patched builds skip the collective in place, but then in every row.
  void TakeRow(bool has_ended) {
    if (unfinished_row_.empty()) return;
    std::optional<Row> row = table_->Parse(unfinished_row_, /*may_lack_in_place=*/has_ended);
    if (!row && !has_ended) return;
    unfinished_row_.clear();
    if (!row) return NoteDamage(row_line_);
    row->line = row_line_;
    const Row& first = run_.rows.empty() ? *row : run_.rows.front();
    if (first.placements.size() != row->placements.size()) {
      NoteDamage(first.placements.size() == 1 ? first.line : row_line_);
    }
    run_.rows.push_back(std::move(*row));
  }

  // Figures that belong to no row show one whose start is damaged.
  static bool IsRestOfRow(std::string_view text) {
    Scanner scan(text);
    int figures = 0, others = 0;
    double number = 0;
    for (std::string_view word; scan.Word(word);) {
      Scanner digits(word);
      ++(perftest::TakeReal(digits, number) && digits.AtEnd() && word.find('.') != word.npos
             ? figures
             : others);
    }
    return figures >= 4 && others <= 2 * figures + 1 && text.find(':') == text.npos;
  }

  void NoteDamage(uint64_t line) {
    if (damaged_line_ == 0) damaged_line_ = line;
  }

  void ReadBounds(Scanner scan) {
    uint64_t count = 0;
    const bool has_count = scan.Decimal(count);
    const bool failed = count != 0 || scan.Take("FAILED");
    if (!failed && !(has_count && scan.Take("OK"))) return;
    Reach(Stage::kBounds);
    TakeRow(/*has_ended=*/true);
    has_bounds_ = true;
    const auto is_wrong = [](const Row& row) {
      return std::ranges::any_of(row.placements,
                                 [](const Placement& p) { return !p.fault.empty(); });
    };
    if (failed && std::ranges::none_of(run_.rows, is_wrong)) {
      Fail(fmt::format("the collective gave wrong values (Out of bounds values : {} FAILED)",
                       count));
    }
  }

  void ReadAverage(Scanner scan, std::string_view line) {
    if (scan.AtEnd()) return;
    Reach(Stage::kAverage);
    if (scan.SkipPast("FAILED")) Fail(fmt::format("below NCCL_TESTS_MIN_BW: {}", line));
  }

  void Fail(std::string_view message) {
    if (run_.failure.empty()) run_.failure = Located(lines_, message);
  }

  // A run prints each stage once, so one that comes again belongs to the next run.
  void Reach(Stage stage) {
    if (stage <= stage_) Finish();
    if (stage_ == Stage::kNone) run_.line = lines_.line_number();
    stage_ = stage;
  }

  std::string WhyUnfinished() const {
    const uint64_t line = run_.rows.empty() ? run_.line : run_.rows.back().line;
    if (run_.rows.empty()) return fmt::format("{}:{}: the run has no result", run_.file, line);
    if (has_bounds_ && stage_ == Stage::kAverage) return "";
    return fmt::format(
        "{}:{}: the run ends after the row for {} bytes, without its closing line '{}'", run_.file,
        line, run_.rows.back().bytes, has_bounds_ ? "Avg bus bandwidth" : "Out of bounds values");
  }

  void Finish() {
    if (stage_ == Stage::kNone) return;
    TakeRow(/*has_ended=*/true);
    run_.file = lines_.name();
    if (run_.failure.empty() && damaged_line_ != 0 && stage_ == Stage::kAverage) {
      throw InputError(run_.file, damaged_line_,
                       "this row does not have the figures that its heading names");
    }
    if (run_.failure.empty()) run_.failure = WhyUnfinished();
    for (PerftestRun& run : RunsOf(std::exchange(run_, {}))) documents_.Add(std::move(run));
    stage_ = Stage::kNone;
    has_bounds_ = false;
    damaged_line_ = 0;
  }

  LineReader& lines_;
  Documents& documents_;
  Collective run_;
  Stage stage_ = Stage::kNone;
  bool has_bounds_ = false;
  std::optional<Table> table_;
  std::string unfinished_row_;
  uint64_t row_line_ = 0;
  uint64_t damaged_line_ = 0;
};

}  // namespace
}  // namespace nccl

Format NcclTestsFormat() {
  return {.name = "nccl-tests",
          .starts = nccl::Starts,
          .read = [](LineReader& lines, Documents& documents) {
            nccl::Reader(lines, documents).Read();
          }};
}

}  // namespace ibverify
