// What the properties ask of a header builder and a send engine, so that they can
// judge the reference and a driver alike.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "src/transport/send_engine.h"

namespace ibverify::transport {

using Bytes = std::vector<uint8_t>;

// As HeaderBuilder.
class HeadersUnderTest {
 public:
  virtual ~HeadersUnderTest() = default;
  virtual const Header& Build(const PacketFields& fields, const Extensions& extensions) = 0;
  virtual void RequestBecn() = 0;
  virtual void SetMigration(Migration state) = 0;
  virtual uint64_t reused() const = 0;
};

// The device and the clock that an engine is given, and a record of what it did with them.
struct Surroundings : Device, Clock {
  bool Send(const OutgoingPacket& packet) override;
  void LoopBack(const Path& path, const WorkRequest& request) override;
  std::chrono::nanoseconds Now() override { return now; }
  void YieldCpu() { yields.push_back(wire.size()); }

  size_t room = 0;  // In packets.
  bool congested = false;
  std::chrono::nanoseconds now{};
  std::chrono::nanoseconds packet_time{};

  std::vector<Bytes> wire;  // ERF records.
  std::vector<Bytes> looped;
  std::vector<size_t> yields;  // How many packets had gone at each.
  size_t refusals = 0;
};

// As SendEngine. Its queue pairs are numbered from 0 as they are added.
class EngineUnderTest {
 public:
  virtual ~EngineUnderTest() = default;
  virtual void AddQueuePair(const Path& path, const QueuePairOptions& options) = 0;
  virtual bool Post(size_t qp, const WorkRequest& request) = 0;
  virtual bool Scheduled(size_t qp) = 0;
  virtual void Run(size_t qp, Context context) = 0;
  virtual void DeviceReady() = 0;
};

struct Implementation {
  std::function<std::unique_ptr<HeadersUnderTest>(const Path&)> make_headers;
  std::function<std::unique_ptr<EngineUnderTest>(Surroundings&)> make_engine;
  std::chrono::nanoseconds tick{1};  // Of the clock that it measures time slices with.
  uint32_t psn_mask = kPsnMask;      // Omni-Path counts on into the BTH's 7 reserved bits.
  uint32_t largest_mtu = kMaxPayload;
};

class ReferenceEngine final : public EngineUnderTest, private Scheduler {
 public:
  explicit ReferenceEngine(Surroundings& world) : world_(world), engine_(world, world, *this) {}

  void AddQueuePair(const Path& path, const QueuePairOptions& options) override;
  bool Post(size_t qp, const WorkRequest& request) override;
  bool Scheduled(size_t qp) override;
  void Run(size_t qp, Context context) override;
  void DeviceReady() override { engine_.DeviceReady(); }

  QueuePair& queue_pair(size_t qp) { return qps_[qp]; }
  int64_t Starvation(size_t qp) const { return engine_.Starvation(qps_[qp]); }

 private:
  void Schedule(QueuePair& qp) override { scheduled_.push_back(&qp); }
  bool Congested() override { return world_.congested; }
  void YieldCpu() override { world_.YieldCpu(); }

  Surroundings& world_;
  SendEngine engine_;
  std::deque<QueuePair> qps_;
  std::vector<QueuePair*> scheduled_;
};

Implementation ReferenceImplementation();

}  // namespace ibverify::transport
