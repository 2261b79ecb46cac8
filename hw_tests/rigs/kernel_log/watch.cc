#include "hw_tests/rigs/kernel_log/watch.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "hw_tests/publish/publish.h"
#include "hw_tests/rigs/keep_for_test/keep_for_test.h"
#include "hw_tests/rigs/kernel_log/reports.h"
#include "src/process/wait.h"

namespace ibverify {
namespace {

// A rig may outlive static objects.
auto& watches = *new std::set<KernelLogWatch*>;
auto& ended_logs = *new std::vector<KernelLog>;

void Append(std::vector<KernelLog> more, std::vector<KernelLog>& logs) {
  std::ranges::move(more, std::back_inserter(logs));
}

class AfterEachTest : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo&) override {
    try {
      if (const std::optional<Result> result = KernelLogWatch::Judge()) Tell(*result);
    } catch (const Interrupted&) {
      // The run exits 2 for that.
    } catch (const std::exception& error) {
      ADD_FAILURE() << "kernel.log-clean: " << error.what();
    }
  }

  void Tell(const Result& result) {
    Publish(result);
    if (result.status == Status::kSkipped && told_.insert(result.reason).second) {
      fmt::print("kernel.log-clean is skipped: {}\n", result.reason);
    }
    for (const Witness& report : result.witnesses) {
      std::string text = "kernel.log-clean: " + report.text;
      for (const std::string& line : report.steps) text += "\n    " + line;
      ADD_FAILURE() << text;
    }
  }

  std::set<std::string> told_;
};

const bool kListening = [] {
  testing::UnitTest::GetInstance()->listeners().Append(new AfterEachTest);
  return true;
}();

}  // namespace

KernelLogWatch::KernelLogWatch(std::function<std::vector<KernelLog>()> read)
    : read_(std::move(read)) {
  watches.insert(this);
}

KernelLogWatch::~KernelLogWatch() {
  watches.erase(this);
  if (WasInterrupted()) return;
  const Undo last_reading([this] { Append(read_(), ended_logs); });
}

std::optional<Result> KernelLogWatch::Judge() {
  std::vector<KernelLog> logs = std::exchange(ended_logs, {});
  if (WasInterrupted()) return std::nullopt;
  for (const KernelLogWatch* watch : watches) Append(watch->read_(), logs);
  if (logs.empty()) return std::nullopt;

  std::map<std::string, std::string> texts;
  std::string unreadable;
  for (const KernelLog& log : logs) {
    if (log.unreadable.empty()) {
      texts[log.machine] += log.text;
    } else if (unreadable.empty()) {
      unreadable =
          fmt::format("the kernel log of {} cannot be read: {}", log.machine, log.unreadable);
    }
  }
  std::vector<Witness> reports;
  for (const auto& [machine, text] : texts) {
    if (!text.empty()) KeepForTest(machine + ".kernel.log", text);
    std::ranges::move(KernelReports(machine, text), std::back_inserter(reports));
  }
  Result result = reports.empty() && !unreadable.empty() ? Skipped(unreadable) : Judged(reports);
  result.id = "kernel.log-clean";
  if (result.status != Status::kSkipped) {
    result.summary = fmt::format("{} in the logs of {}", Count(result.violations, "report"),
                                 Count(texts.size(), "kernel"));
  }
  return result;
}

void KernelLogWatch::DiscardEnded() { ended_logs.clear(); }

}  // namespace ibverify
