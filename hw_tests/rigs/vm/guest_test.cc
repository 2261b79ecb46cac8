#include "hw_tests/rigs/vm/guest.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "hw_tests/rigs/kernel_log/reports.h"

namespace ibverify {
namespace {

using testing::HasSubstr;

class GuestTest : public testing::Test {
 protected:
  static void TearDownTestSuite() { guest_.reset(); }
  static Guest& guest() { return guest_ ? *guest_ : guest_.emplace(); }
  static ProcessSpec Shell(const std::string& script) { return {.words = {"sh", "-c", script}}; }

 private:
  static inline std::optional<Guest> guest_;
};

TEST_F(GuestTest, CarriesWordsInputOutputAndStatus) {
  const ProcessResult result =
      guest().Run({.words = {"sh", "-c", R"(cat; echo "$0 $A $PWD" >&2; exit 3)", "it's $x"},
                   .environment = {{"A", "b c"}},
                   .directory = "/usr",
                   .input = std::string("a\0b", 3)});
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_EQ(result.out, std::string("a\0b", 3));
  EXPECT_EQ(result.err, "it's $x b c /usr\n");
}

TEST_F(GuestTest, HasTwoActiveDevices) {
  const std::string links = OutputOf(guest().Run({.words = {"rdma", "link"}}), "rdma");
  EXPECT_THAT(links, HasSubstr("rxe0/1 state ACTIVE"));
  EXPECT_THAT(links, HasSubstr("rxe1/1 state ACTIVE"));
}

TEST_F(GuestTest, KeepsItsWritesFromTheHost) {
  const std::string file = testing::TempDir() + "/written-in-the-guest";
  EXPECT_EQ(guest().Run({.words = {"sh", "-c", R"(echo a >"$0"; cat "$0")", file}}).out, "a\n");
  EXPECT_FALSE(std::filesystem::exists(file));
}

TEST_F(GuestTest, TimeoutEndsEvenADaemon) {
  const auto job = guest().Start(Shell("setsid sleep 1d & echo $!; sleep 1d"));
  ASSERT_TRUE(WaitUntil([&] { return job->Out().ends_with('\n'); }));
  const ProcessResult result = job->Wait(Duration(0));
  EXPECT_TRUE(result.timed_out);
  EXPECT_EQ(guest().Run(Shell(fmt::format("cat /proc/{}/cmdline", std::stoi(result.out)))).out, "");
}

TEST_F(GuestTest, HasACleanConsoleThatShowsWarnings) {
  EXPECT_THAT(KernelReports("vm", guest().Console()), testing::IsEmpty());
  guest().Run(Shell("echo '<6>WARNING: CPU: 0 PID: 1 at a.c:1 f+0x1/0x2' >/dev/kmsg"));
  EXPECT_EQ(KernelReports("vm", guest().Console()).size(), 1);
}

TEST(Guest, RefusesAFolderWithoutAKernel) {
  EXPECT_THROW(Guest({.kernel = testing::TempDir()}), std::runtime_error);
}

}  // namespace
}  // namespace ibverify
