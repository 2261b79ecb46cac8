#include "src/transport/send_engine.h"

#include <ctime>

namespace ibverify::transport {
namespace {

bool LoopsBack(const Path& path) {
  return path.port.lid != 0 && path.dlid >> path.port.lmc == path.port.lid >> path.port.lmc;
}

}  // namespace

std::chrono::nanoseconds CoarseClock::Now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

bool SendEngine::Post(QueuePair& qp, const WorkRequest& request) {
  if (!qp.Enqueue(request)) return false;
  if (!qp.waiting_) Schedule(qp);
  return true;
}

void SendEngine::Run(QueuePair& qp, Context context) {
  bool sent = false;
  const Stop stop = Drain(qp, context, sent);
  qp.scheduled_ = false;
  if (stop == Stop::kBlocked) Wait(qp, sent);
  if (stop == Stop::kSliceEnded) Schedule(qp);
}

void SendEngine::DeviceReady() {
  ++round_;
  if (first_waiter_ != nullptr) Schedule(*first_waiter_);
}

SendEngine::Stop SendEngine::Drain(QueuePair& qp, Context context, bool& sent) {
  if (!qp.has_work()) return Stop::kDrained;
  const bool loops_back = LoopsBack(qp.path());
  // Room on the device is for those who have been waiting for it.
  if (!loops_back && first_waiter_ != nullptr && first_waiter_ != &qp) return Stop::kBlocked;

  std::chrono::nanoseconds slice_end = clock_.Now() + qp.time_slice();
  while (SendOne(qp, loops_back)) {
    sent = true;
    if (qp.waiting_) ReleaseFirstWaiter();
    if (!qp.has_work()) return Stop::kDrained;
    if (clock_.Now() <= slice_end) continue;
    if (context != Context::kWorkerThread || scheduler_.Congested()) return Stop::kSliceEnded;
    scheduler_.YieldCpu();
    slice_end = clock_.Now() + qp.time_slice();
  }
  return Stop::kBlocked;
}

bool SendEngine::SendOne(QueuePair& qp, bool loops_back) {
  if (loops_back) {
    device_.LoopBack(qp.path(), qp.front_request());
    qp.PopRequest();
    return true;
  }
  const bool taken = device_.Send(qp.Front());
  if (taken) qp.Pop();
  return taken;
}

void SendEngine::Schedule(QueuePair& qp) {
  if (qp.scheduled_) return;
  qp.scheduled_ = true;
  scheduler_.Schedule(qp);
}

void SendEngine::Wait(QueuePair& qp, bool sent) {
  if (qp.waiting_) return;  // It sent nothing, so it keeps its count and its place.
  qp.waiting_ = true;
  qp.starved_since_ = sent ? round_ : round_ - 1;
  // The first waiter may be about to run, so nobody gets ahead of a scheduled one.
  QueuePair* ahead = last_waiter_;
  while (ahead != nullptr && !ahead->scheduled_ && ahead->starved_since_ > qp.starved_since_) {
    ahead = ahead->ahead_;
  }
  QueuePair*& place = ahead != nullptr ? ahead->behind_ : first_waiter_;
  qp.ahead_ = ahead;
  qp.behind_ = place;
  (place != nullptr ? place->ahead_ : last_waiter_) = &qp;
  place = &qp;
}

// There may be room for the next one too.
void SendEngine::ReleaseFirstWaiter() {
  first_waiter_->waiting_ = false;
  first_waiter_ = first_waiter_->behind_;
  (first_waiter_ != nullptr ? first_waiter_->ahead_ : last_waiter_) = nullptr;
  if (first_waiter_ != nullptr) Schedule(*first_waiter_);
}

}  // namespace ibverify::transport
