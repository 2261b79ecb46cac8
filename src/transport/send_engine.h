// Drains queue pairs into a device, fairly and in bounded turns.
#pragma once

#include <chrono>
#include <cstdint>

#include "src/transport/queue_pair.h"

namespace ibverify::transport {

class Device {
 public:
  virtual ~Device() = default;
  // False if it has no room. It then owes the engine a DeviceReady(), after this call returns.
  virtual bool Send(const OutgoingPacket& packet) = 0;
  // Takes a whole request whose destination is the port itself.
  virtual void LoopBack(const Path& path, const WorkRequest& request) = 0;
};

class Clock {
 public:
  virtual ~Clock() = default;
  virtual std::chrono::nanoseconds Now() = 0;
};

// The kernel's tick, which is cheap enough to read after every packet.
class CoarseClock final : public Clock {
 public:
  std::chrono::nanoseconds Now() override;
};

class Scheduler {
 public:
  virtual ~Scheduler() = default;
  // Arranges one later call of SendEngine::Run().
  virtual void Schedule(QueuePair& qp) = 0;
  virtual bool Congested() = 0;
  virtual void YieldCpu() = 0;
};

enum class Context : uint8_t { kWorkerThread, kCaller };

// Not thread-safe. A queue pair must stay alive while it has work.
class SendEngine {
 public:
  SendEngine(Device& device, Clock& clock, Scheduler& scheduler)
      : device_(device), clock_(clock), scheduler_(scheduler) {}

  // As QueuePair::Enqueue(), and schedules the queue pair if it was idle.
  bool Post(QueuePair& qp, const WorkRequest& request);

  // Sends until the queue is empty, the device refuses, or the time slice ends
  // where it cannot be renewed.
  void Run(QueuePair& qp, Context context);

  // The device has room again. The most starved queue pair goes first.
  void DeviceReady();

  // How many chances to send have passed since a waiting queue pair last sent.
  int64_t Starvation(const QueuePair& qp) const {
    return qp.waiting_ ? round_ - qp.starved_since_ : 0;
  }

 private:
  enum class Stop : uint8_t { kDrained, kBlocked, kSliceEnded };

  Stop Drain(QueuePair& qp, Context context, bool& sent);
  bool SendOne(QueuePair& qp, bool loops_back);
  void Schedule(QueuePair& qp);
  void Wait(QueuePair& qp, bool sent);
  void ReleaseFirstWaiter();

  Device& device_;
  Clock& clock_;
  Scheduler& scheduler_;
  // Those waiting for the device, most starved first.
  QueuePair* first_waiter_ = nullptr;
  QueuePair* last_waiter_ = nullptr;
  int64_t round_ = 0;  // Counts DeviceReady(), and so ages all waiters at once.
};

}  // namespace ibverify::transport
