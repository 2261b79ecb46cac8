#include "hw_tests/driver/search.h"

#include <absl/strings/str_split.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include "src/process/wait.h"

namespace ibverify::driver {
namespace {

// Each takes a tenth of a second to recognise, so shrinking gives up after this many.
constexpr int kMostEndlessLoops = 30;

struct Outcome {
  std::optional<Witness> failure;
  std::set<std::string_view> known_faults;
  uint64_t cases = 0;
};

// RC_ASSERT writes "FILE:LINE:", the assertion, "Expands to:" and its values, each on a line.
std::string OneLine(const rc::detail::CaseResult& failed) {
  const std::vector<std::string> lines =
      absl::StrSplit(failed.description, '\n', absl::SkipEmpty());
  if (lines.size() != 4) return failed.description;
  return fmt::format("{} does not hold: {}", lines[1], lines[3]);
}

std::optional<std::string> FailureOf(const Property& property, Case& one) {
  try {
    property.run(one);
  } catch (const Case::Ended&) {
  } catch (const Case::Failure& failure) {
    return failure.what();
  } catch (const KernelFault& fault) {
    return fault.what();
  } catch (const rc::detail::CaseResult& failed) {
    return OneLine(failed);
  }
  return std::nullopt;
}

Outcome Run(Kernel& kernel, const Property& property, const SearchOptions& options,
            std::string_view sought) {
  Outcome outcome;
  const int most_loops = kernel.endless_loops() + kMostEndlessLoops;
  std::exception_ptr own_error;  // rapidcheck would take it for the driver's failure.
  const auto test = [&] {
    if (own_error || WasInterrupted() || kernel.endless_loops() >= most_loops) return true;
    Case one(kernel, sought);
    std::optional<std::string> failure;
    try {
      failure = FailureOf(property, one);
    } catch (const std::exception&) {
      own_error = std::current_exception();
    }
    outcome.cases += !outcome.failure;
    outcome.known_faults.insert(one.known_faults().begin(), one.known_faults().end());
    if (!failure || (!sought.empty() && !one.known_faults().contains(sought))) return true;
    // Shrinking keeps every failure that it meets, so the last is the smallest.
    outcome.failure = {.text = *failure,
                       .key = std::string(sought.empty() ? property.name : sought),
                       .steps = one.steps()};
    return false;
  };
  rc::detail::TestListenerAdapter silent;
  rc::detail::checkTestable(
      test, rc::detail::TestMetadata(),
      rc::detail::TestParams{
          .seed = options.seed, .maxSuccess = options.cases, .disableShrinking = !options.shrink},
      silent, std::unordered_map<std::string, rc::detail::Reproduce>());
  if (own_error) std::rethrow_exception(own_error);
  if (WasInterrupted()) throw Interrupted();
  return outcome;
}

}  // namespace

Result Search(Kernel& kernel, std::span<const Property> properties, const SearchOptions& options) {
  std::vector<Witness> witnesses;
  std::set<std::string_view> reported;
  uint64_t cases = 0;
  std::string failed;
  for (const Property& property : properties) {
    const Outcome outcome = Run(kernel, property, options, {});
    cases += outcome.cases;
    if (outcome.failure) {
      witnesses.insert(witnesses.begin(), *outcome.failure);
      failed = fmt::format("{} fails on case {}", property.name, Grouped(outcome.cases));
      break;
    }
    for (const std::string_view fault : outcome.known_faults) {
      if (!reported.insert(fault).second) continue;
      witnesses.push_back(Run(kernel, property, options, fault).failure.value());
    }
  }
  Result result = Judged(std::move(witnesses));
  result.summary =
      !failed.empty()
          ? failed
          : fmt::format(
                "{} agree with the reference{}", Count(cases, "case"),
                reported.empty() ? "" : ", apart from " + Count(reported.size(), "known fault"));
  result.metrics = {{"cases", static_cast<double>(cases)}};
  return result;
}

}  // namespace ibverify::driver
