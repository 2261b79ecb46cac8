#include <algorithm>
#include <cctype>
#include <utility>

#include "src/fabric/input_error.h"
#include "src/formats/perftest/columns.h"
#include "src/formats/perftest/formats.h"
#include "src/formats/perftest/messages.h"

namespace ibverify {
namespace perftest {
namespace {

// perftest's are 66 to 163 long. Shorter ones are a script's.
constexpr std::string_view kRule = "------------------------------------------------------------";

bool IsRule(std::string_view text) { return Trim(text).starts_with(kRule); }
bool IsBanner(std::string_view text) { return Scanner(text).Take("* Waiting for client"); }

bool IsUsage(std::string_view text) {
  Scanner scan(text);
  std::string_view program;
  return scan.Word(program) && scan.Take("start a server and wait for connection") &&
         Scanner(program).SkipPast("ib_");
}

bool Starts(std::string_view text) {
  if (IsOwnFailure(text) || IsFailedStart(text) || Columns::IsHeading(text)) return true;
  Scanner scan(text);
  if (Scanner(text).Take("Usage:")) return scan.NextLine() && IsUsage(scan.rest());
  // These say more than the line after them, by which they are known.
  if (scan.Take("Couldn't") || scan.Take("IB device")) {
    return scan.NextLine() && IsOwnFailure(scan.rest());
  }
  while (IsRule(scan.rest()) || Scanner(scan.rest()).Take("****")) {
    if (!scan.NextLine()) return false;
  }
  return IsBanner(scan.rest()) || ParseTitle(scan.rest());
}

// Tells a damaged row from a message.
bool IsMostlyNumbers(std::string_view line) {
  Scanner scan(line);
  int balance = 0;
  double number = 0;
  for (std::string_view word; scan.Word(word);) {
    Scanner digits(word);
    balance += TakeReal(digits, number) ? 1 : -1;
  }
  return balance > 0;
}

// --all doubles the size from 2 bytes to 8 MiB, or on UD to the MTU.
bool StopsMidSweep(const PerftestRun& run) {
  return run.rows.size() > 1 && run.rows.front().bytes == 2 && run.rows.back().bytes < 8 << 20 &&
         run.setup.connection != "UD";
}

class Reader {
 public:
  Reader(LineReader& lines, Documents& documents) : lines_(lines), documents_(documents) {}

  void Read() {
    for (std::string_view line; lines_.Next(line);) {
      if (ReadLine(line)) continue;
      progress_.interrupted |= !run_.rows.empty() && line.starts_with("^C");
      progress_.left_table = true;
      lines_.Skip();
    }
    if (waiting_server_) StartRun(/*opening_rules=*/0);
    if (has_run_) {
      FinishRun(/*opening_rules=*/0);
    } else {
      documents_.Add(
          PerftestNote{.subject = lines_.name(), .failure = run_.failure, .stands_alone = true});
    }
  }

 private:
  // How far the current run has got.
  struct Progress {
    int titles = 0;  // Two, where both ends wrote to one file at once.
    int headings = 0;
    int rules = 0;         // Since the last line of the table.
    bool row_due = false;  // The table has a heading, or a histogram, that no row has followed.
    bool by_direction = false;  // --report-both repeats the table for each.
    bool interrupted = false;
    bool left_table = false;  // Other text has come since the last line of the table.
    uint64_t damaged_line = 0;
    bool damage_in_table = false;  // Otherwise that line may be part of the other text.
    std::optional<Columns> columns;
  };

  bool ReadLine(std::string_view line) {
    if (progress_.columns && std::isdigit(static_cast<unsigned char>(line[0])) != 0)
      return ReadRow(line) || ReadMessage(line);
    Scanner scan(line);
    if (IsRule(line)) {
      ++progress_.rules;
    } else if (Columns::IsHeading(line)) {
      ReadHeading(line);
    } else if (const std::optional<std::string> title = ParseTitle(line)) {
      ReadTitle(*title);
    } else if (IsBanner(line)) {
      waiting_server_ = progress_.titles <= progress_.headings || !run_.remote_address.empty();
    } else if (scan.Take("local address:")) {
      if (run_.local_address.empty()) run_.local_address = Address(scan);
    } else if (scan.Take("remote address:")) {
      if (run_.remote_address.empty()) run_.remote_address = Address(scan);
      progress_.rules = 0;
    } else if (scan.Take("Local results")) {
      progress_.by_direction = true;
    } else if (scan.Take("#,")) {
      progress_.row_due = true;
    } else if (IsUsage(line)) {
      StartRun(/*opening_rules=*/0);
      Fail("perftest printed its usage and did not run");
    } else {
      return (progress_.columns && ReadRow(line)) ||
             (progress_.titles > progress_.headings && ReadSettings(line, run_.setup)) ||
             ReadMessage(line);
    }
    return true;
  }

  void ReadTitle(const std::string& title) {
    if (progress_.titles == 1 && progress_.headings == 0 && run_.setup.test == title &&
        run_.remote_address.empty()) {
      ++progress_.titles;
      return;
    }
    if (!has_run_) first_ = {title, progress_.rules};
    // A run opens with a rule, and on some devices with two. Neither closes the run before.
    const bool may_open_with_two = Scanner(title).Take("RDMA Read") && StopsMidSweep(run_);
    StartRun(may_open_with_two ? 2 : title == first_.title ? std::clamp(first_.rules, 1, 2) : 1);
    run_.setup.test = title;
    progress_.titles = 1;
  }

  void ReadHeading(std::string_view line) {
    if (!has_run_ || (progress_.titles == 0 && progress_.headings > 0 && !progress_.row_due)) {
      StartRun(/*opening_rules=*/progress_.rules > 1 ? 1 : 0);
    }
    if (progress_.by_direction) return;
    const Columns& columns = progress_.columns.emplace(line, lines_);
    const bool is_bandwidth = columns.Has(Figures::kAverage);
    if (run_.setup.test.empty()) run_.setup.test = is_bandwidth ? "BW" : "Latency";
    if (columns.HasFigures() && is_bandwidth != (run_.setup.Kind() == PerftestKind::kBandwidth)) {
      lines_.Fail("this table does not belong to the title above it");
    }
    run_.setup.mean_latency = columns.Has(Figures::kMeanTime) && !columns.Has(Figures::kMedianTime);
    ++progress_.headings;
    progress_.row_due = true;
    progress_.left_table = false;
  }

  bool ReadRow(std::string_view line) {
    Scanner scan(line);
    std::optional<PerftestRow> row = progress_.columns->TakeRow(scan, lines_);
    if (!row) {
      // A histogram's lines are numbers too, as is a script's count of its runs.
      const bool in_table = progress_.rules == 0 && line.find(", ") == std::string_view::npos;
      if (!in_table || !IsMostlyNumbers(line)) return false;
      if (progress_.damaged_line == 0) progress_.damaged_line = lines_.line_number();
      progress_.damage_in_table |= !progress_.left_table;
      return true;
    }
    if (progress_.by_direction) return true;
    AddRow(std::move(*row));
    progress_.rules = 0;
    progress_.row_due = progress_.left_table = false;
    progress_.damage_in_table = progress_.damaged_line != 0;
    progress_.interrupted = Scanner(scan).Take("^C");
    // perftest flushes a row before it ends the line.
    if (!scan.AtEnd() && !ReadMessage(scan.rest())) progress_.rules = IsRule(scan.rest()) ? 1 : 0;
    return true;
  }

  void AddRow(PerftestRow row) {
    const auto copy = progress_.titles > 1
                          ? std::ranges::find(run_.rows, row.bytes, &PerftestRow::bytes)
                          : run_.rows.end();
    if (copy == run_.rows.end()) {
      run_.rows.push_back(std::move(row));
    } else if (copy->fault.empty()) {
      copy->fault = row.fault;
    }
  }

  bool ReadMessage(std::string_view line) {
    if (!IsFailure(line) && !Scanner(line).Take("IB device")) return false;
    Fail(line);
    return true;
  }

  static std::string Address(Scanner scan) {
    std::string address;
    for (std::string_view word; scan.Word(word);) address += word;
    return address;
  }

  void Fail(std::string_view message) {
    if (run_.failure.empty() || (IsStop(run_.failure) && !IsStop(message) && IsEndless())) {
      run_.failure = Located(lines_, message);
    }
  }

  // Any other run has one row for each size, and its closing rule follows the last at once.
  bool IsEndless() const {
    if (progress_.titles != 1 || progress_.headings != 1 || run_.rows.empty() ||
        run_.setup.Kind() != PerftestKind::kBandwidth) {
      return false;
    }
    const uint64_t bytes = run_.rows.front().bytes;
    if (run_.rows.size() == 1) return progress_.interrupted && bytes != 2;
    return run_.rows[1].bytes == bytes && run_.rows.back().bytes == bytes;
  }

  void StartRun(int opening_rules) {
    // Unbuffered stderr comes out above the run that it belongs to.
    if (has_run_) FinishRun(opening_rules);
    has_run_ = true;
    progress_ = {};
    run_.file = lines_.name();
    run_.line = lines_.line_number();
    run_.is_server = std::exchange(waiting_server_, false);
  }

  Completion CompletionOfRun(int opening_rules) const {
    if (run_.is_endless) return Completion::kFinished;
    if (progress_.rules <= opening_rules || progress_.row_due) return Completion::kCutShort;
    // The server of these tests prints no table, so it cannot tell how its client fared.
    const bool server_is_passive =
        run_.setup.Kind() == PerftestKind::kLatency && !run_.remote_address.empty() &&
        (Scanner(run_.setup.test).Take("RDMA Read") || Scanner(run_.setup.test).Take("Atomic"));
    if (server_is_passive && run_.is_server && progress_.headings == 0) return Completion::kUnknown;
    const int tables = server_is_passive ? 1 : std::max(progress_.titles, 1);
    return progress_.headings >= tables ? Completion::kFinished : Completion::kCutShort;
  }

  void FinishRun(int opening_rules) {
    run_.is_endless = IsEndless();
    if (run_.is_endless && IsStop(run_.failure)) run_.failure.clear();
    if (progress_.damaged_line != 0 && run_.failure.empty()) {
      const InputError damage(lines_.name(), progress_.damaged_line,
                              "this row does not have the figures that its heading names");
      if (progress_.rules > opening_rules) throw damage;
      if (progress_.damage_in_table) run_.failure = damage.what();
    }
    const bool only_receives = !run_.setup.device.empty() && run_.setup.tx_depth.empty();
    run_.is_server = (run_.is_server || only_receives) && progress_.titles < 2;
    run_.completion = CompletionOfRun(opening_rules);
    documents_.Add(std::exchange(run_, {}));
  }

  LineReader& lines_;
  Documents& documents_;
  PerftestRun run_;
  bool has_run_ = false;
  Progress progress_;
  bool waiting_server_ = false;  // Its banner has come, and its title not yet.
  struct {
    std::string title;
    int rules = 0;
  } first_;
};

}  // namespace
}  // namespace perftest

Format PerftestTextFormat() {
  return {.name = "perftest",
          .starts = perftest::Starts,
          .read = [](LineReader& lines, Documents& documents) {
            perftest::Reader(lines, documents).Read();
          }};
}

}  // namespace ibverify
