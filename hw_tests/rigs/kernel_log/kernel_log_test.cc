#include <gmock/gmock.h>

#include "hw_tests/rigs/kernel_log/reports.h"
#include "hw_tests/rigs/kernel_log/watch.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr char kWarning[] =
    "[   31.104210] ------------[ cut here ]------------\n"
    "[   31.104655] WARNING: CPU: 0 PID: 212 at drivers/infiniband/sw/rxe/rxe_comp.c:740 "
    "rxe_completer+0xa41/0xcc0 [rdma_rxe]\n"
    "[   31.105002] Call Trace:\n"
    "[   31.105811] ---[ end trace 0000000000000000 ]---\n"
    "[   32.000000] rdma_rxe: loaded\n";

TEST(KernelReports, AWarningIsOneReportWithItsTrace) {
  const std::vector<Witness> reports = KernelReports("node1", kWarning);
  ASSERT_EQ(reports.size(), 1);
  EXPECT_THAT(reports[0].text, testing::StartsWith("node1: WARNING: CPU: 0 PID: 212 at"));
  EXPECT_EQ(reports[0].key,
            "WARNING: at drivers/infiniband/sw/rxe/rxe_comp.c:740 rxe_completer [rdma_rxe]");
  EXPECT_THAT(reports[0].steps, ElementsAre("Call Trace:"));
}

TEST(KernelReports, RepeatsFromOtherProcessesAreCounted) {
  const std::vector<Witness> reports = KernelReports(
      "a", std::string(kWarning) +
               "<4>[ 40.1][  T999] WARNING: CPU: 3 PID: 999 at "
               "drivers/infiniband/sw/rxe/rxe_comp.c:740 rxe_completer+0xa41/0xcc0 [rdma_rxe]\r\n");
  ASSERT_EQ(reports.size(), 1);
  EXPECT_EQ(reports[0].violations, 2);
}

TEST(KernelReports, EachKindIsFound) {
  for (const char* line : {
           "BUG: KASAN: slab-use-after-free in rxe_requester+0x1b/0x30",
           "BUG: sleeping function called from invalid context at mm/slab.h:565",
           "kernel BUG at net/core/skbuff.c:120!",
           "UBSAN: shift-out-of-bounds in drivers/infiniband/core/verbs.c:10:3",
           "WARNING: possible circular locking dependency detected",
           "INFO: task kworker/u2:1:31 blocked for more than 120 seconds.",
           "rcu: INFO: rcu_preempt self-detected stall on CPU",
           "watchdog: BUG: soft lockup - CPU#0 stuck for 26s! [ib_write_bw:301]",
           "general protection fault, probably for non-canonical address 0xdead000000000122",
           "Oops: general protection fault: 0000 [#1] PREEMPT SMP",
           "Kernel panic - not syncing: Attempted to kill init!",
       }) {
    EXPECT_EQ(KernelReports("a", std::string("[    1.500000] ") + line).size(), 1) << line;
    EXPECT_EQ(KernelReports("a", line).size(), 1) << line;
  }
}

TEST(KernelReports, AnOopsAndItsPanicAreOneReport) {
  EXPECT_EQ(KernelReports("a",
                          "BUG: kernel NULL pointer dereference, address: 0000000000000008\n"
                          "Oops: 0000 [#1] PREEMPT SMP NOPTI\n"
                          "---[ end trace 0000000000000000 ]---\n"
                          "Kernel panic - not syncing: Fatal exception\n")
                .size(),
            1);
}

TEST(KernelReports, OrdinaryLinesAreNone) {
  EXPECT_THAT(
      KernelReports("a",
                    "[ 0.1] RETBleed: WARNING: Spectre v2 mitigation leaves CPU vulnerable\n"
                    "[ 0.2] [Firmware Bug]: TSC doesn't count with P0 frequency!\n"
                    "[ 0.3] traps: app[7] general protection fault ip:7f sp:7ff error:0\n"
                    "[ 0.4] INFO: NMI handler (perf_event_nmi_handler) took too long\n"
                    "[ 0.5] debugfs: Directory 'rxe0' already present!\n"),
      IsEmpty());
}

TEST(LogAfter, SkipsWhatWasThereBefore) {
  EXPECT_EQ(LogAfter("[1] a\n[2] b\n[3] c\n", "[2] b\n"), "[3] c\n");
  EXPECT_EQ(LogAfter("[3] c\n", "[2] b\n"), "[3] c\n");
  EXPECT_EQ(LogAfter("[3] c\n", ""), "[3] c\n");
}

Result JudgedAfterItsEnd(std::vector<KernelLog> logs) {
  {
    const KernelLogWatch watch([&] { return logs; });
  }
  return KernelLogWatch::Judge().value();
}

TEST(KernelLogWatch, PassesOnlyIfEveryLogWasReadAndIsClean) {
  EXPECT_EQ(JudgedAfterItsEnd({{"a", "fine\n"}, {"b", ""}}).status, Status::kPass);
  EXPECT_EQ(JudgedAfterItsEnd({{"a", kWarning}, {"b", "", "denied"}}).status, Status::kFail);
  const Result unread = JudgedAfterItsEnd({{"a", "fine\n"}, {"b", "", "denied"}});
  EXPECT_EQ(unread.status, Status::kSkipped);
  EXPECT_THAT(unread.reason, HasSubstr("b cannot be read: denied"));
  EXPECT_EQ(KernelLogWatch::Judge(), std::nullopt);
}

}  // namespace
}  // namespace ibverify
