// port.ber. The limits are those of NVIDIA's Field_BER_Thresholds.csv, version 6, which warns at
// half of each.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "verify/health/requirements.h"

namespace ibverify {
namespace {

struct LimitRow {
  unsigned process_nm;
  Speed speed;
  Fec fec;
  double raw_copper, raw_optical, effective, symbol;
};

constexpr std::array<LimitRow, 13> kLimits{{
    {7, Speed::kNdr, Fec::kPlr, 1e-6, 1e-5, 1e-11, 1e-14},
    {7, Speed::kNdr, Fec::kKp4, 1e-7, 1e-5, 1e-13, 1e-13},
    {7, Speed::kHdr, Fec::kPlr, 1e-7, 1e-7, 1e-13, 1e-14},
    {7, Speed::kHdr, Fec::kKp4, 1e-7, 1e-7, 1e-13, 1e-13},
    {7, Speed::kEdr, Fec::kLowLatencyRs, 1e-12, 1e-12, 1e-13, 1e-13},
    {7, Speed::kEdr, Fec::kStandardRs, 1e-12, 1e-12, 1e-13, 1e-13},
    {7, Speed::kEdr, Fec::kNone, 1e-13, 1e-13, 1e-13, 1e-13},
    {16, Speed::kHdr, Fec::kPlr, 1e-5, 1e-5, 1e-13, 1e-13},
    {16, Speed::kHdr, Fec::kKp4, 1e-5, 1e-5, 1e-13, 1e-13},
    {16, Speed::kHdr, Fec::kLowLatencyRs, 1e-5, 1e-5, 1e-13, 1e-13},
    {16, Speed::kEdr, Fec::kLowLatencyRs, 1e-12, 1e-12, 1e-13, 1e-13},
    {16, Speed::kEdr, Fec::kStandardRs, 1e-9, 1e-9, 1e-13, 1e-13},
    {16, Speed::kEdr, Fec::kNone, 1e-13, 1e-13, 1e-13, 1e-13},
}};

// What InfiniBand asks of any link, after correction.
constexpr double kSymbolLimitOfAnySpeed = 1e-12;

using Limits = std::array<double, 3>;  // Raw, effective and symbol; 0 where there is none.

// The widest limits that fit what is known of the link, so that no sound link fails.
Limits LimitsOf(const PortBitErrors& port, unsigned process_nm, Medium medium) {
  for (const auto& [match_fec, match_process] :
       {std::pair(true, true), {true, false}, {false, true}, {false, false}}) {
    Limits widest{};
    for (const LimitRow& row : kLimits) {
      if ((row.speed != port.speed && port.speed != Speed::kUnknown) ||
          (match_fec && row.fec != port.fec) || (match_process && row.process_nm != process_nm)) {
        continue;
      }
      widest = {std::max(widest[0], medium == Medium::kCopper ? row.raw_copper : row.raw_optical),
                std::max(widest[1], row.effective), std::max(widest[2], row.symbol)};
    }
    if (widest != Limits{}) return widest;
  }
  return {0, 0, kSymbolLimitOfAnySpeed};
}

struct Excess {
  double times = 0;  // The worst rate, as a multiple of its limit.
  std::vector<std::string> words;
  bool judged = false;
};

// A rate that is printed as equal to its limit is within it, however the two were rounded.
bool Exceeds(double times, double share) { return times > share * (1 + 1e-9); }

Excess Compare(const PortBitErrors& port, const Limits& limits) {
  constexpr std::array kNames{"raw", "effective", "symbol"};
  const std::array rates{port.raw, port.effective, port.symbol};
  Excess excess;
  for (size_t i = 0; i < rates.size(); ++i) {
    if (!rates[i] || limits[i] == 0) continue;
    const double rate = rates[i].value_or(0);
    excess.judged = true;
    excess.times = std::max(excess.times, rate / limits[i]);
    if (!Exceeds(rate / limits[i], 0.5)) continue;
    excess.words.push_back(fmt::format("{} BER is {:.2g}, {} the limit of {:.0e}", kNames[i], rate,
                                       Exceeds(rate / limits[i], 1) ? "over" : "near", limits[i]));
  }
  return excess;
}

}  // namespace

Result CheckBitErrors(const Subject& subject) {
  const Health& health = *subject.evidence.Find<Health>();
  std::map<Guid, unsigned> processes;
  for (const NodeFirmware& node : health.firmware) processes[node.node] = node.process_nm;
  std::map<std::pair<Guid, PortNum>, Medium> media;
  for (const CableMedia::End& end : health.media) media[{end.guid, end.number}] = end.medium;

  std::multimap<double, Witness, std::greater<>> over, near;
  std::set<std::pair<Guid, PortNum>> judged;
  uint64_t medium_unknown = 0;
  for (const PortBitErrors& port : health.bit_errors) {
    const Medium medium = media[{port.guid, port.number}];
    const Excess excess = Compare(port, LimitsOf(port, processes[port.guid], medium));
    if (!excess.judged || !judged.emplace(port.guid, port.number).second) continue;
    medium_unknown += medium == Medium::kUnknown && port.speed == Speed::kNdr;
    if (excess.words.empty()) continue;
    Witness witness = WitnessAtPort(subject.evidence, {.guid = port.guid, .number = port.number});
    witness.text += fmt::format(": {}", fmt::join(excess.words, "; "));
    // In powers of ten, as the rate of one link varies from run to run.
    const bool fails = Exceeds(excess.times, 1);
    witness.size = fails ? 2 + static_cast<uint64_t>(std::log10(excess.times)) : 1;
    (fails ? over : near).emplace(excess.times, std::move(witness));
  }
  if (judged.empty()) return Skipped("no limits are known for the bit error rates that are given");

  std::vector<Witness> witnesses;
  for (auto& [times, witness] : over.empty() ? near : over) witnesses.push_back(std::move(witness));
  Result result = Judged(std::move(witnesses), over.empty() ? Status::kWarn : Status::kFail);
  const std::string ports = Count(judged.size(), "port");
  result.summary =
      result.violations == 0
          ? "bit error rates are within limits on " + ports
          : fmt::format("bit error rates are {} their limits on {} of {}",
                        over.empty() ? "near" : "over", Grouped(result.violations), ports);
  if (medium_unknown != 0) {
    result.summary += fmt::format("; {} without cable data have the raw limit of optics",
                                  Grouped(medium_unknown));
  }
  result.metrics = {{"ports", static_cast<double>(judged.size())}};
  return result;
}

}  // namespace ibverify
