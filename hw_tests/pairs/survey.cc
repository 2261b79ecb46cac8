#include "hw_tests/pairs/survey.h"

#include <algorithm>
#include <future>
#include <random>

namespace ibverify::pairs {
namespace {

using Measure = std::function<Measurement(Pair)>;

// A host that hangs would cost every round its timeout. These are four peers, both ways.
constexpr unsigned kFailuresToGiveUp = 8;
constexpr size_t kNarrowing = 4;
constexpr size_t kSampleSize = 32;

std::vector<Measurement> MeasureAtOnce(const Round& round, const Measure& measure) {
  std::vector<std::future<Measurement>> runs;
  runs.reserve(round.size());
  for (const Pair pair : round) runs.push_back(std::async(std::launch::async, measure, pair));
  std::vector<Measurement> measured;
  measured.reserve(round.size());
  for (std::future<Measurement>& run : runs) measured.push_back(run.get());
  return measured;
}

std::vector<Outcome> MeasureRounds(uint32_t hosts, std::span<const Round> rounds,
                                   const Measure& measure) {
  std::vector<Outcome> outcomes;
  std::vector<unsigned> failures_in_a_row(hosts);
  for (Round round : rounds) {
    std::erase_if(round, [&](Pair pair) {
      return std::max(failures_in_a_row[pair.from], failures_in_a_row[pair.to]) >=
             kFailuresToGiveUp;
    });
    const std::vector<Measurement> measured = MeasureAtOnce(round, measure);
    for (size_t i = 0; i < round.size(); ++i) {
      outcomes.push_back({.pair = round[i], .measured = measured[i]});
      for (const uint32_t host : {round[i].from, round[i].to}) {
        failures_in_a_row[host] = outcomes.back().failed() ? failures_in_a_row[host] + 1 : 0;
      }
    }
  }
  return outcomes;
}

// Not the median: of three or four hosts, one is in half the pairs or more.
double UpperQuartile(const std::vector<Outcome>& outcomes) {
  std::vector<double> figures;
  for (const Outcome& outcome : outcomes) {
    if (!outcome.failed()) figures.push_back(outcome.measured.gbps);
  }
  std::ranges::sort(figures);
  return figures.empty() ? 0 : figures[figures.size() * 3 / 4];
}

// Returns the slow ones.
std::vector<Outcome*> MarkSlow(Survey& survey) {
  survey.quartile_gbps = UpperQuartile(survey.outcomes);
  std::vector<Outcome*> slow;
  for (Outcome& outcome : survey.outcomes) {
    const bool keeps_up = outcome.measured.gbps >= kLeastShare * survey.quartile_gbps;
    outcome.slow = !outcome.failed() && !outcome.measured.meets_floor.value_or(keeps_up);
    if (outcome.slow) slow.push_back(&outcome);
  }
  return slow;
}

// Goes through them in order, so that a round ends at the first pair that does not fit.
// Returns the size of the largest round.
size_t MeasureAgain(uint32_t hosts, std::span<Outcome* const> outcomes, size_t width,
                    const Measure& measure) {
  size_t widest = 0;
  while (!outcomes.empty()) {
    Round round;
    std::vector<bool> busy(hosts);
    for (const Outcome* outcome : outcomes.first(std::min(width, outcomes.size()))) {
      if (busy[outcome->pair.from] || busy[outcome->pair.to]) break;
      busy[outcome->pair.from] = busy[outcome->pair.to] = true;
      round.push_back(outcome->pair);
    }
    const std::vector<Measurement> measured = MeasureAtOnce(round, measure);
    for (size_t i = 0; i < round.size(); ++i) outcomes[i]->measured = measured[i];
    outcomes = outcomes.subspan(round.size());
    widest = std::max(widest, round.size());
  }
  return widest;
}

std::vector<Outcome*> SampleOf(const std::vector<Outcome*>& outcomes) {
  std::vector<Outcome*> sample;
  std::sample(outcomes.begin(), outcomes.end(), std::back_inserter(sample), kSampleSize,
              std::minstd_rand());
  return sample;
}

}  // namespace

// The circle method: the last seat stays put while the others turn. With an odd
// number of hosts that seat is empty.
std::vector<Round> AllPairRounds(uint32_t hosts) {
  std::vector<Round> rounds;
  if (hosts < 2) return rounds;
  const uint32_t turning = hosts % 2 == 0 ? hosts - 1 : hosts;
  for (uint32_t turn = 0; turn < turning; ++turn) {
    Round round;
    if (turning < hosts) round.push_back({turn, turning});
    for (uint32_t step = 1; step <= turning / 2; ++step) {
      round.push_back({(turn + step) % turning, (turn + turning - step) % turning});
    }
    rounds.push_back(round);
    for (Pair& pair : round) std::swap(pair.from, pair.to);
    rounds.push_back(std::move(round));
  }
  return rounds;
}

Survey SurveyPairs(uint32_t hosts, std::span<const Round> rounds, const Measure& measure) {
  Survey survey{.outcomes = MeasureRounds(hosts, rounds, measure)};
  std::vector<Outcome*> slow = MarkSlow(survey);
  for (size_t width = hosts / 2; !slow.empty();) {
    width = std::max<size_t>(width / kNarrowing, 1);
    const std::vector<Outcome*> suspects = std::move(slow);
    const bool alone = MeasureAgain(hosts, suspects, width, measure) == 1;
    // Better figures raise the quartile, which may make suspects of other pairs.
    slow = MarkSlow(survey);
    if (alone && std::ranges::includes(suspects, slow)) break;
    if (slow != suspects || slow.size() < 2 * kSampleSize) continue;
    // Less traffic helped none of them. If a sample is slow alone too, spare the hours of trying
    // all.
    MeasureAgain(hosts, SampleOf(slow), 1, measure);
    slow = MarkSlow(survey);
    if (slow == suspects) break;
  }
  return survey;
}

}  // namespace ibverify::pairs
