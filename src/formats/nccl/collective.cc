#include "src/formats/nccl/collective.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace ibverify::nccl {
namespace {

constexpr double kBitsPerByte = 8;

const Row& Fastest(std::span<const Row> rows) {
  return *std::ranges::max_element(
      rows, {}, [](const Row& row) { return row.placements[0].algorithm_bandwidth; });
}

// The bus bandwidth is a fixed multiple of size / time. 0 if too few digits show it.
double BusFactor(std::span<const Row> rows) {
  const Placement& fastest = Fastest(rows).placements[0];
  return fastest.algorithm_bandwidth >= 1 ? fastest.bus_bandwidth / fastest.algorithm_bandwidth : 0;
}

// Unlike collectives must not be compared, so where the program is not named, its rows tell.
std::string NameOf(const Collective& collective, std::span<const Row> rows) {
  if (!collective.program.empty())
    return collective.program.substr(0, collective.program.find("_perf"));
  if (rows.empty()) return "collective";
  const Row& row = rows.back();
  const bool reduces = !row.operation.empty();
  const bool is_split = row.bytes > row.elements * ElementSize(row.type);
  const bool never_in_place = row.placements.front().checked && !row.placements.back().checked;
  if (row.root >= 0) return is_split ? "gather or scatter" : reduces ? "reduce" : "broadcast";
  if (is_split && reduces) return "reduce_scatter";
  if (is_split) {
    return never_in_place              ? "alltoall"
           : row.placements[0].checked ? "all_gather"
                                       : "all_gather or alltoall";
  }
  const bool is_one_hop = collective.ranks > 2 && std::abs(BusFactor(rows) - 1) < 0.05;
  return never_in_place || is_one_hop || !reduces ? "sendrecv" : "all_reduce";
}

std::string Describe(const Collective& collective, std::span<const Row> rows) {
  std::string text;
  const auto add = [&](const std::string& part) {
    if (!part.empty()) text += (text.empty() ? "" : ", ") + part;
  };
  const size_t hosts = collective.hosts.size();
  if (collective.ranks != 0) {
    add(fmt::format("{} rank{} on {} host{}", collective.ranks, collective.ranks == 1 ? "" : "s",
                    hosts, hosts == 1 ? "" : "s"));
  }
  if (rows.empty()) return text;
  add(rows[0].type);
  add(rows[0].operation);
  if (rows[0].root >= 0) add(fmt::format("root {}", rows[0].root));
  return text;
}

PerftestRow Measurement(const Collective& collective, const Row& row, double bus_factor) {
  // With two decimals, a small bandwidth has fewer digits than its time.
  const auto precise = [&](const Placement& placement) {
    const bool time_is_finer = placement.bus_bandwidth < 10 && placement.microseconds > 0 &&
                               bus_factor > 0 && collective.times_the_collective;
    if (!time_is_finer) return kBitsPerByte * placement.bus_bandwidth;
    const double from_time =
        bus_factor * static_cast<double>(row.bytes) / placement.microseconds / 1e3;
    return kBitsPerByte *
           std::clamp(from_time, placement.bus_bandwidth - 0.005, placement.bus_bandwidth + 0.005);
  };
  const Placement& first = row.placements.front();
  const Placement& last = row.placements.back();
  PerftestRow measured{.line = row.line,
                       .bytes = row.bytes,
                       .value = kBitsPerByte * first.bus_bandwidth,
                       .precise_value = precise(first),
                       .microseconds = std::max(first.microseconds, last.microseconds)};
  if (&last != &first) {
    measured.in_place_value = kBitsPerByte * last.bus_bandwidth;
    measured.precise_in_place_value = precise(last);
  }
  if (!first.fault.empty() || !last.fault.empty()) {
    measured.fault = fmt::format("{}:{}: {}", collective.file, row.line,
                                 first.fault.empty() ? last.fault + " in place" : first.fault);
  }
  return measured;
}

PerftestRun RunOf(const Collective& collective, std::span<const Row> rows) {
  PerftestRun run{.file = collective.file,
                  .line = collective.line,
                  .setup = {.test = NameOf(collective, rows) + " bus BW",
                            .device = collective.gpu,
                            .collective = Describe(collective, rows)},
                  .completion = Completion::kFinished,
                  .failure = collective.failure,
                  .is_collective = true,
                  .values_unchecked = !rows.empty() && !rows[0].placements[0].checked,
                  .local_address = collective.first_process};
  const double bus_factor = rows.empty() ? 0 : BusFactor(rows);
  for (const Row& row : rows) run.rows.push_back(Measurement(collective, row, bus_factor));
  return run;
}

}  // namespace

std::vector<PerftestRun> RunsOf(const Collective& collective) {
  std::vector<PerftestRun> runs;
  std::span<const Row> rest = collective.rows;
  do {
    const auto end = std::ranges::find_if(rest, [&](const Row& row) {
      return row.type != rest[0].type || row.operation != rest[0].operation ||
             row.root != rest[0].root;
    });
    runs.push_back(RunOf(collective, {rest.begin(), end}));
    rest = {end, rest.end()};
  } while (!rest.empty());
  return runs;
}

}  // namespace ibverify::nccl
