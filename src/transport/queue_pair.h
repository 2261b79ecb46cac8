// The send side of an RC or UC queue pair: work requests in, packets out.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

#include "src/transport/header_builder.h"

namespace ibverify::transport {

// UC has those up to kWriteImmediate.
enum class Work : uint8_t {
  kSend,
  kSendImmediate,
  kWrite,
  kWriteImmediate,
  kSendInvalidate,
  kRead,
  kCompareSwap,
  kFetchAdd,
  // Answers to the peer, which carry its PSNs.
  kReadResponse,
  kAcknowledge,
  kAtomicAcknowledge,
};

struct WorkRequest {
  Work work = Work::kSend;
  bool solicited = false;
  uint32_t response_psn = 0;         // The PSN of the request being answered.
  std::span<const uint8_t> payload;  // It must last until the request has been sent.
  Extensions extensions;             // A write's dma_length is set from its payload.
};

struct QueuePairOptions {
  uint32_t mtu = 2048;  // 256 to 4096; in Omni-Path also 8192 and 10240.
  uint32_t first_psn = 0;
  uint8_t timeout = 14;  // RC waits 4.096 us x 2^timeout for an answer; 0 is for ever.
  uint32_t depth = 128;  // The most work requests that may be queued.
};

struct OutgoingPacket {
  const Header* header = nullptr;
  std::span<const uint8_t> payload;
};

// Allocates when constructed, and never again. It does not retransmit.
class QueuePair {
 public:
  // Throws std::invalid_argument on a value out of range.
  QueuePair(const Path& path, const QueuePairOptions& options);
  QueuePair(const QueuePair&) = delete;
  QueuePair& operator=(const QueuePair&) = delete;

  // False if the queue is full. Throws std::invalid_argument on work that the service cannot do.
  bool Enqueue(const WorkRequest& request);
  bool has_work() const { return sent_requests_ != posted_requests_; }

  // These need has_work(). Front() stays the same packet until Pop().
  const OutgoingPacket& Front();
  void Pop();
  const WorkRequest& front_request() const { return queue_[head_]; }
  void PopRequest();

  const Path& path() const { return path_; }
  HeaderBuilder& headers() { return headers_; }
  // Requests leave in order, so the payloads of this many are free again.
  uint64_t sent_requests() const { return sent_requests_; }
  std::chrono::nanoseconds time_slice() const { return time_slice_; }

 private:
  friend class SendEngine;

  void BuildPacket();
  uint32_t TakePsn(const WorkRequest& request);

  Path path_;
  HeaderBuilder headers_;
  uint32_t mtu_;
  uint32_t next_psn_;
  std::chrono::nanoseconds time_slice_;

  std::vector<WorkRequest> queue_;
  uint32_t head_ = 0;
  uint32_t tail_ = 0;
  uint64_t posted_requests_ = 0;
  uint64_t sent_requests_ = 0;

  OutgoingPacket packet_;
  bool packet_built_ = false;
  uint32_t offset_ = 0;  // Of the front packet, in its request's payload.

  // The engine's part.
  bool scheduled_ = false;  // Or running.
  bool waiting_ = false;
  int64_t starved_since_ = 0;
  QueuePair* ahead_ = nullptr;
  QueuePair* behind_ = nullptr;
};

}  // namespace ibverify::transport
