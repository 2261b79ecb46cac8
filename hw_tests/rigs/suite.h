// The base of every hardware suite.
#pragma once

#include <gtest/gtest.h>

#include "hw_tests/rigs/registry.h"

namespace ibverify {

class RigTest : public testing::Test {
 protected:
  static Rig& rig() { return CurrentRig(); }
};

}  // namespace ibverify

// In a test or a SetUp(): skips the test on a rig without this member of Capabilities.
#define REQUIRE_CAPABILITY(capability)                     \
  if (!::ibverify::CurrentRig().capabilities().capability) \
  GTEST_SKIP() << "this rig does not offer, or does not allow: " #capability
