#include "hw_tests/publish/publish.h"

#include <gtest/gtest.h>

#include "verify/report/fold.h"
#include "verify/report/json.h"
#include "verify/report/junit.h"

namespace ibverify {

void Publish(const Result& result) { Publish(Entry{result}); }

void Publish(const Entry& entry) {
  static const testing::TestInfo* test = nullptr;
  static std::map<std::string, Entry> published;
  const testing::TestInfo* running = testing::UnitTest::GetInstance()->current_test_info();
  if (std::exchange(test, running) != running) published.clear();
  Entry& worst = published[entry.id];
  Fold(entry, worst);
  testing::Test::RecordProperty(std::string(kResultProperty) + entry.id,
                                RenderEntryJson(worst, kListedWitnesses));
}

}  // namespace ibverify
