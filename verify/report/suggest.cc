#include "verify/report/suggest.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace ibverify {
namespace {

constexpr size_t kMostSuggestions = 3;
constexpr size_t kLongestWord = 100;

// The fewest letters to add, drop, change or swap with the next, to make `a` into `b`.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::string DidYouMean(std::string_view word, std::span<const std::string_view> known) {
  if (word.size() > kLongestWord) return "";
  const std::string typed = absl::AsciiStrToLower(std::string(word));
  const size_t letters = std::ranges::count_if(typed, absl::ascii_isalnum);
  const size_t most_slips = letters <= 4 ? 1 : letters <= 12 ? 2 : 3;
  std::vector<std::string_view> nearest;
  size_t best = most_slips + 1;  // The rank of a word that only holds what was typed.
  for (const std::string_view candidate : known) {
    size_t rank = EditDistance(typed, candidate);
    if (rank > most_slips) {
      if (letters < 3 || candidate.find(typed) == std::string_view::npos) continue;
      rank = most_slips + 1;
    }
    if (rank < best) nearest.clear();
    best = std::min(best, rank);
    if (rank == best && nearest.size() < kMostSuggestions) nearest.push_back(candidate);
  }
  return nearest.empty() ? "" : fmt::format("; did you mean {}?", fmt::join(nearest, " or "));
}

}  // namespace ibverify
