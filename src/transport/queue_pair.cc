#include "src/transport/queue_pair.h"

#include <algorithm>
#include <stdexcept>

namespace ibverify::transport {
namespace {

constexpr uint32_t kMaxMessage = 1U << 31;
// A long message asks for an acknowledgement after this many packets, to keep the window open.
constexpr uint32_t kAckInterval = 16;

struct Segments {
  Operation only, first, middle, last;
};

using enum Operation;
// By Work. Those that carry no payload are always one packet.
constexpr std::array<Segments, 11> kSegments{{
    {kSendOnly, kSendFirst, kSendMiddle, kSendLast},
    {kSendOnlyImmediate, kSendFirst, kSendMiddle, kSendLastImmediate},
    {kWriteOnly, kWriteFirst, kWriteMiddle, kWriteLast},
    {kWriteOnlyImmediate, kWriteFirst, kWriteMiddle, kWriteLastImmediate},
    {kSendOnlyInvalidate, kSendFirst, kSendMiddle, kSendLastInvalidate},
    {kReadRequest},
    {kCompareSwap},
    {kFetchAdd},
    {kReadResponseOnly, kReadResponseFirst, kReadResponseMiddle, kReadResponseLast},
    {kAcknowledge},
    {kAtomicAcknowledge},
}};

bool IsResponse(Work work) { return work >= Work::kReadResponse; }
bool HasPayload(Work work) { return work <= Work::kSendInvalidate || work == Work::kReadResponse; }
bool ConsumesReceive(Work work) { return work <= Work::kSendInvalidate && work != Work::kWrite; }

void Require(bool holds, const char* rule) {
  if (!holds) throw std::invalid_argument(rule);
}

std::chrono::nanoseconds TimeSlice(Service service, uint8_t timeout) {
  constexpr std::chrono::nanoseconds kFixedInterval = std::chrono::seconds(5);
  Require(timeout < 32, "the timeout has 5 bits");
  const bool times_out = service == Service::kRc && timeout != 0;
  return (times_out ? std::chrono::nanoseconds(int64_t{4096} << timeout) : kFixedInterval) / 8;
}

}  // namespace

QueuePair::QueuePair(const Path& path, const QueuePairOptions& options)
    : path_(path),
      headers_(path),
      mtu_(options.mtu),
      next_psn_(options.first_psn),
      time_slice_(TimeSlice(path.service, options.timeout)),
      queue_(options.depth) {
  constexpr std::array<uint32_t, 7> kMtus{256, 512, 1024, 2048, 4096, 8192, 10240};
  Require(std::ranges::count(kMtus, mtu_) == 1, "the MTU is 256, 512, ..., 8192 or 10240");
  Require(next_psn_ <= kPsnMask, "a PSN has 24 bits");
  Require(!queue_.empty(), "the queue needs room for a request");
}

bool QueuePair::Enqueue(const WorkRequest& request) {
  Require(path_.service == Service::kRc || request.work <= Work::kWriteImmediate,
          "UC only sends and writes");
  Require(request.payload.empty() || HasPayload(request.work), "this work has no payload");
  Require(request.payload.size() <= kMaxMessage && request.extensions.dma_length <= kMaxMessage,
          "a message is at most 2 GiB");
  if (posted_requests_ - sent_requests_ == queue_.size()) return false;
  WorkRequest& queued = queue_[tail_] = request;
  if (request.work != Work::kRead) queued.extensions.dma_length = request.payload.size();
  if (++tail_ == queue_.size()) tail_ = 0;
  ++posted_requests_;
  return true;
}

uint32_t QueuePair::TakePsn(const WorkRequest& request) {
  if (IsResponse(request.work)) return (request.response_psn + offset_ / mtu_) & kPsnMask;
  // A read sets aside a PSN for each packet of its response.
  const uint32_t count = request.work == Work::kRead
                             ? std::max(1U, (request.extensions.dma_length + mtu_ - 1) / mtu_)
                             : 1;
  const uint32_t psn = next_psn_;
  next_psn_ = (psn + count) & kPsnMask;
  return psn;
}

void QueuePair::BuildPacket() {
  const WorkRequest& request = front_request();
  const Segments& segments = kSegments[static_cast<size_t>(request.work)];
  const uint32_t left = request.payload.size() - offset_;
  const bool last = left <= mtu_;
  const uint32_t psn = TakePsn(request);
  const PacketFields fields{
      .operation = offset_ == 0 ? (last ? segments.only : segments.first)
                                : (last ? segments.last : segments.middle),
      .solicited = last && request.solicited && ConsumesReceive(request.work),
      .ack_request = path_.service == Service::kRc && !IsResponse(request.work) &&
                     (last || (offset_ != 0 && offset_ / mtu_ % kAckInterval == 0)),
      .psn = psn,
      .payload_size = std::min(left, mtu_)};
  packet_.payload = request.payload.subspan(offset_, fields.payload_size);
  packet_.header = &headers_.Build(fields, request.extensions);
  packet_built_ = true;
}

[[gnu::flatten]] const OutgoingPacket& QueuePair::Front() {
  if (!packet_built_) BuildPacket();
  return packet_;
}

void QueuePair::Pop() {
  packet_built_ = false;
  offset_ += packet_.payload.size();
  if (offset_ == front_request().payload.size()) PopRequest();
}

void QueuePair::PopRequest() {
  offset_ = 0;
  if (++head_ == queue_.size()) head_ = 0;
  ++sent_requests_;
}

}  // namespace ibverify::transport
