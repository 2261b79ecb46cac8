#include "src/formats/perftest/fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ibverify::perftest {
namespace {

struct Setting {
  std::string_view key;
  std::string PerftestSetup::*member;
};

constexpr Setting kSettings[] = {{"Dual-port", &PerftestSetup::dual_port},
                                 {"Dual port", &PerftestSetup::dual_port},
                                 {"Device", &PerftestSetup::device},
                                 {"Number of qps", &PerftestSetup::queue_pairs},
                                 {"Connection type", &PerftestSetup::connection},
                                 {"Using SRQ", &PerftestSetup::shared_receive_queue},
                                 {"TX depth", &PerftestSetup::tx_depth},
                                 {"Post List", &PerftestSetup::post_list},
                                 {"Mtu", &PerftestSetup::mtu},
                                 {"Link type", &PerftestSetup::link_type},
                                 {"Max inline data", &PerftestSetup::inline_bytes},
                                 {"Outstand reads", &PerftestSetup::outstanding_reads}};

// Before 2011, perftest gave these in sentences.
constexpr Setting kOldSettings[] = {{"Number of qp's running", &PerftestSetup::queue_pairs},
                                    {"Link type is", &PerftestSetup::link_type},
                                    {"Inline data is used up to", &PerftestSetup::inline_bytes}};

const Setting* TakeKey(Scanner& scan) {
  for (const Setting& setting : kSettings) {
    if (Scanner after = scan; after.Take(setting.key) && after.Take(":")) {
      scan = after;
      return &setting;
    }
  }
  for (const Setting& setting : kOldSettings) {
    if (scan.Take(setting.key)) return &setting;
  }
  unsigned count = 0;
  Scanner after = scan;
  return after.Decimal(count) && after.Take("qp's running") ? &kOldSettings[0] : nullptr;
}

bool TakeSetting(Scanner& scan, PerftestSetup& setup) {
  const Setting* setting = TakeKey(scan);
  std::string_view word;
  if (setting == nullptr || !scan.Word(word)) return false;
  if (word.ends_with('.')) word.remove_suffix(1);
  uint64_t number = 0;
  const std::string value = Scanner(word).Decimal(number) ? std::to_string(number)  // No "[B]".
                                                          : std::string(word);
  // Two ends that share a file print in any order, which must not show.
  std::string& kept = setup.*setting->member;
  if (kept.empty() || value < kept) kept = value;
  return true;
}

constexpr double kRateStep = 1e-6;
// Beyond this a double no longer holds every whole number.
constexpr double kLargestCount = 9e15;

// An average has two decimals, or six if it is below 0.1 Gb/s in that unit.
double AverageStep(double average, double unit) {
  return unit == kGigabits && average < 0.1 ? 1e-6 : 0.01;
}

}  // namespace

std::optional<std::string> ParseTitle(std::string_view line) {
  Scanner scan(line);
  if (!(scan.Take("RDMA_") || scan.Take("RDMA Read") || scan.Take("RDMA Write") ||
        scan.Take("Send") || scan.Take("Atomic") || scan.Take("Read Req Latency"))) {
    return std::nullopt;
  }
  std::string spaced(line.substr(0, line.find('\n')));
  std::ranges::replace(spaced, '_', ' ');
  Scanner words(spaced);
  PerftestSetup setup;
  for (std::string_view word; words.Word(word);) {
    if (word.size() == 4 && Scanner(word).Take("Test") && words.AtEnd()) {
      return setup.Kind() == PerftestKind::kUnknown ? std::nullopt : std::optional(setup.test);
    }
    setup.test += fmt::format("{}{}", setup.test.empty() ? "" : " ", word);
  }
  return std::nullopt;
}

bool ReadSettings(std::string_view line, PerftestSetup& setup) {
  Scanner scan(line);
  if (!TakeSetting(scan, setup)) return false;
  TakeSetting(scan, setup);  // A line may have two columns.
  return true;
}

bool TakeReal(Scanner& scan, double& value) {
  if (scan.AtEnd()) return false;
  const std::string_view text = scan.rest();
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), value, std::chars_format::fixed);
  if (error != std::errc()) return false;
  scan = Scanner({end, text.end()});
  return true;
}

void Figures::Set(Role role, double value) {
  const bool is_count = role == kBytes || role == kIterations;
  const bool real = std::isfinite(value) && value >= 0 &&
                    (!is_count || (value < kLargestCount && value == std::floor(value)));
  if (!real && !unreal_) unreal_ = value;
  values_[role] = real ? value : 0;
}

bool Figures::AreReal() const {
  const Role time = Has(kMedianTime) ? kMedianTime : kMeanTime;
  const bool measured =
      Has(kAverage) ? values_[kAverage] > 0.0 || values_[kRate] > 0.0 : values_[time] > 0.0;
  return !unreal_ && measured && values_[kIterations] > 0.0 && values_[kBytes] > 0.0;
}

bool Figures::Fits(double unit, double slack) const {
  const double average = *values_[kAverage];
  const double half_step = AverageStep(average, unit) / 2;
  return (average - half_step) * unit <= RateInGigabits(*values_[kRate] + kRateStep / 2) * slack &&
         (average + half_step) * unit * slack >= RateInGigabits(*values_[kRate] - kRateStep / 2);
}

std::optional<double> Figures::InferUnit(double slack) const {
  if (!AreReal()) return kGigabits;  // No unit would mend it.
  if (!Has(kRate) || Fits(kGigabits, slack) == Fits(kMebibytes, slack)) return std::nullopt;
  return Fits(kGigabits, slack) ? kGigabits : kMebibytes;
}

PerftestRow Figures::Row(double unit, const LineReader& lines) const {
  PerftestRow row{.line = lines.line_number(),
                  .bytes = static_cast<uint64_t>(*values_[kBytes]),
                  .iterations = static_cast<uint64_t>(*values_[kIterations])};
  if (!AreReal()) {
    row.fault = Located(lines, unreal_ ? fmt::format("a figure is {}", *unreal_)
                                       : std::string("nothing was measured"));
  } else if (!Has(kAverage)) {
    row.value = row.precise_value = *values_[Has(kMedianTime) ? kMedianTime : kMeanTime];
  } else {
    const double average = *values_[kAverage];
    const bool rate_is_finer = values_[kRate] > 0.0 && Fits(unit, 1) &&
                               RateInGigabits(kRateStep) < AverageStep(average, unit) * unit;
    row.precise_value =
        rate_is_finer || average == 0 ? RateInGigabits(*values_[kRate]) : average * unit;
    row.value = average == 0 ? row.precise_value : average * unit;
  }
  return row;
}

std::string Located(const LineReader& lines, std::string_view text) {
  return fmt::format("{}:{}: {}", lines.name(), lines.line_number(), text);
}

}  // namespace ibverify::perftest
