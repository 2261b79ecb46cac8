// The reference IPoIB receive, against the properties that any must have.
#include "src/ipoib/properties/properties.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace ibverify::ipoib {
namespace {

RC_GTEST_PROP(Receive, ConservesEveryPageAndByte, ()) {
  ReceiveConservesEveryPageAndByte(ReferenceImplementation());
}

RC_GTEST_PROP(Reaping, TakesTheIdleAndSparesTheBusy, ()) {
  ReapingTakesTheIdleAndSparesTheBusy(ReferenceImplementation());
}

}  // namespace
}  // namespace ibverify::ipoib
