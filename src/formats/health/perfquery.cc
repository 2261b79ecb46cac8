// # Port counters: Lid 2 port 1 (CapMask: 0x1300)
// SymbolErrorCounter:..............0
#include <bitset>

#include "src/formats/health/formats.h"
#include "src/formats/input/dotted_field.h"

namespace ibverify {
namespace {

constexpr std::string_view kHeading = "# Port counters:";
constexpr std::string_view kExtendedHeading = "# Port extended counters:";

bool Starts(std::string_view text) {
  return Scanner(text).Take(kHeading) || Scanner(text).Take(kExtendedHeading);
}

class Reader {
 public:
  Reader(LineReader& lines, Documents& documents) : lines_(lines), documents_(documents) {}

  void Run() {
    for (std::string_view line; lines_.Next(line);) {
      if (Starts(line)) {
        EndPort();
        StartPort(Scanner(line));
      } else if (const std::optional<DottedField> field = SplitDotted(line)) {
        ReadField(*field);
      } else {
        lines_.Skip();
      }
    }
    EndPort();
    for (CounterReading& reading : readings_) EndReading(reading);
  }

 private:
  void StartPort(Scanner scan) {
    lines_.StartSection();
    extended_ = scan.Take(kExtendedHeading);
    port_.emplace();
    if (!scan.SkipPast("Lid") || !scan.Decimal(port_->lid) || !scan.SkipPast("port") ||
        !scan.Decimal(port_->number)) {
      lines_.Fail("the heading names no LID and port");
    }
    seen_.reset();
    past_errors_ = false;
  }

  void ReadField(DottedField field) {
    const std::optional<size_t> counter = ErrorCounterNamed(field.name);
    if (!counter) {
      past_errors_ = seen_.all();
      return;
    }
    lines_.ContinueSection();
    if (seen_[*counter]) lines_.Fail("this counter comes twice under one heading");
    if (!field.value.Decimal(counts_[*counter]) || !field.value.AtEnd()) {
      lines_.Fail("the counter's value is no number");
    }
    seen_.set(*counter);
  }

  void EndPort() {
    // Only some devices have error counters among the extended ones.
    if (!port_ || (extended_ && seen_.none())) return;
    if (!past_errors_) lines_.Fail("the counters of the last port are cut short");
    CounterReading& reading = readings_[extended_];
    if (reading.ports.contains(*port_)) EndReading(reading);
    reading.ports[*port_] = counts_;
    reading.order.push_back(*port_);
    if (extended_) reading.extended.insert(*port_);
  }

  void EndReading(CounterReading& reading) {
    if (reading.ports.empty()) return;
    reading.file = lines_.name();
    documents_.Add(reading);
    reading = {.tool = reading.tool};
  }

  LineReader& lines_;
  Documents& documents_;
  CounterReading readings_[2] = {{.tool = "perfquery"}, {.tool = "perfquery -x"}};
  std::optional<CountedPort> port_;
  bool extended_ = false;
  ErrorCounts counts_{};
  std::bitset<kErrorCounters.size()> seen_;
  bool past_errors_ = false;  // A later field shows that the last error count is whole.
};

}  // namespace

Format PerfqueryFormat() {
  return {.name = "perfquery", .starts = Starts, .read = [](LineReader& lines, Documents& found) {
            Reader(lines, found).Run();
          }};
}

}  // namespace ibverify
