// Measures all pairs of hosts, many at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ibverify::pairs {

// Indices of hosts. Data flows from the first to the second.
struct Pair {
  uint32_t from = 0;
  uint32_t to = 0;

  auto operator<=>(const Pair&) const = default;
};

// No host is in a round twice.
using Round = std::vector<Pair>;

// Every ordered pair once, in the fewest rounds. Each odd round reverses the one before.
std::vector<Round> AllPairRounds(uint32_t hosts);

struct Measurement {
  double gbps = 0;
  std::optional<bool> meets_floor;  // Empty without a floor.
  std::string failure;              // Empty if the run was valid.
};

struct Outcome {
  Pair pair;
  Measurement measured;
  bool slow = false;

  bool failed() const { return !measured.failure.empty(); }
};

// Without a floor, a pair is slow below this share of the upper quartile. A link
// that has lost lanes or a speed step carries half or less.
inline constexpr double kLeastShare = 0.7;

struct Survey {
  std::vector<Outcome> outcomes;  // Lacks the remaining pairs of a host whose runs keep failing.
  double quartile_gbps = 0;       // The upper one, of valid runs.
};

// Calls `measure` for all pairs of a round at once, each on a thread. Pairs may
// then slow each other on a shared link, so the slow ones are measured again in
// ever smaller rounds, and at last alone. A failed run is never tried again.
Survey SurveyPairs(uint32_t hosts, std::span<const Round> rounds,
                   const std::function<Measurement(Pair)>& measure);

}  // namespace ibverify::pairs
