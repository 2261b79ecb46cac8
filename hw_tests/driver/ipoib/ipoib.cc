#include "hw_tests/driver/ipoib/ipoib.h"

#include <algorithm>

#include "src/formats/capture/byte_order.h"

namespace ibverify::driver {
namespace {

constexpr uint32_t kFlushError = 5;  // IB_WC_WR_FLUSH_ERR
constexpr uint32_t kPageSize = ipoib::Geometry().page_size;
constexpr int kPseudoHeaderSize = 20;
constexpr int kEncapsulationSize = 4;

uint8_t* Bytes(const void* address) { return static_cast<uint8_t*>(const_cast<void*>(address)); }

std::vector<uint8_t*> PartsOf(const ipoib::Buffer& buffer, const ipoib::Geometry& geometry) {
  std::vector<uint8_t*> parts{buffer.head};
  parts.insert(parts.end(), buffer.pages.begin(), buffer.pages.begin() + geometry.pages);
  return parts;
}

// What the network stack relies on, beyond the packet's bytes.
void CheckSkb(const bridge_skb& skb) {
  if (skb.mac_header < skb.head || skb.mac_header > skb.data || skb.data > skb.tail ||
      skb.tail > skb.end || skb.mac_header + kPseudoHeaderSize > skb.tail) {
    Case::Fail("an skb's head, mac_header, data, tail and end are not in that order");
  }
  Case::Compare("skb->len - skb->data_len", int64_t{skb.len} - skb.data_len, skb.tail - skb.data);
  if (std::any_of(skb.mac_header, skb.mac_header + kPseudoHeaderSize, std::identity())) {
    Case::Fail("an skb's pseudo header is not zero");
  }
  if (skb.names_device == 0 || skb.is_for_host == 0) Case::Fail("skb->dev or pkt_type is wrong");
  const uint8_t* const start = skb.mac_header + kPseudoHeaderSize;
  if (skb.tail - start < kEncapsulationSize) return;  // It is too short to be IPoIB's.
  Case::Compare("the size of the header taken off", skb.data - start, kEncapsulationSize);
  Case::Compare("skb->protocol", skb.protocol, unsigned{capture::Big16(start)});
  Case::Compare("the IP header's address modulo 16", reinterpret_cast<uintptr_t>(skb.data) % 16,
                0U);
}

}  // namespace

Ipoib::Ipoib(Case& owner, ipoib::TrackedMemory& memory, const IpoibOptions& options)
    : case_(owner),
      kernel_(owner.kernel()),
      bridge_(*kernel_.entry().ipoib),
      memory_(memory),
      options_(options),
      host_{.allocate = Callback<&Ipoib::Allocate>,
            .free = Callback<&Ipoib::FreeBlock>,
            .map = Callback<&Ipoib::Map>,
            .unmap = Callback<&Ipoib::Unmap>,
            .sync = Callback<&Ipoib::Sync>,
            .post = Callback<&Ipoib::Post>,
            .deliver = Callback<&Ipoib::Deliver>,
            .qp_event = Callback<&Ipoib::QpEvent>,
            .poll = Callback<&Ipoib::Poll>,
            .memory = ipoib::TrackedMemory::Range().data(),
            .memory_size = ipoib::TrackedMemory::Range().size(),
            .ring_size = options.ring_size,
            .srq_sges = options.srq_sges,
            .max_connections = options.max_connections},
      queues_{{.exists = has_srq(), .accepted = has_srq()}} {
  callback_target<Ipoib> = this;
}

bool Ipoib::Start() {
  case_.Log("ipoib_cm_dev_init() with ipoib_recvq_size {} and {}", options_.ring_size,
            has_srq() ? fmt::format("an SRQ of up to {} SGEs", options_.srq_sges) : "no SRQ");
  int error = 0;
  kernel_.Call([&] { error = bridge_.start(&host_); });
  return error == 0;
}

void Ipoib::Stop(bool wedged) {
  case_.Log("ipoib_cm_dev_stop(){}", wedged ? ", and the adapter answers no more" : "");
  wedged_ = wedged;
  kernel_.Call([&] { bridge_.stop(); });
  CheckNothingIsLeft();
}

void Ipoib::CheckNothingIsLeft() {
  const bridge_ipoib_state state = Inspect();
  Case::Compare("the number of queue pairs and SRQs left",
                std::ranges::count(queues_, true, &Queue::exists), 0);
  Case::Compare("the number of DMA mappings left", mappings_.size(), 0U);
  Case::Compare("the number of CM IDs left", state.cm_ids, 0);
  Case::Compare("the number of skbs and other allocations left", state.allocations, 0);
  if (state.jiffies_to_stale_task != UINT64_MAX) Case::Fail("the stale task is still queued");
}

bridge_ipoib_state Ipoib::Inspect() {
  bridge_ipoib_state state{};
  kernel_.Call([&] { bridge_.inspect(&state); });
  return state;
}

std::vector<uint32_t> Ipoib::LruOrder() {
  const bridge_ipoib_state state = Inspect();
  return {state.lru, state.lru + state.lru_count};
}

bool Ipoib::Connect() {
  queues_.emplace_back();
  case_.Log("a REQ comes for QP {}", last_connection());
  int error = 0;
  kernel_.Call([&] { error = bridge_.connect(last_connection()); });
  if (error != 0) case_.Log("  the handler returns {}", error);
  Case::Compare("whether the queue pair exists", queues_.back().exists, error == 0);
  return error == 0;
}

void Ipoib::Disconnect(uint32_t qp, bool by_reject) {
  case_.Log("a {} comes for QP {}", by_reject ? "REJ" : "DREQ", qp);
  const unsigned replies = Inspect().disconnect_replies;
  put_in_error_.clear();
  kernel_.Call([&] { bridge_.disconnect(qp, by_reject); });
  if (put_in_error_ != std::vector{qp}) Case::Fail("QP {} was not put in the error state", qp);
  Case::Compare("the number of DREPs", Inspect().disconnect_replies - replies, by_reject ? 0U : 1U);
}

void Ipoib::Fill(uint32_t qp, uint32_t id, std::span<const uint8_t> bytes) {
  for (const uint8_t* part : PartsOf(receive_queue(qp).posted.at(id), options_.geometry())) {
    Mapping& mapping = MappingAt(part, "is posted");
    mapping.unseen = bytes.first(std::min<size_t>(bytes.size(), mapping.size));
    bytes = bytes.subspan(mapping.unseen.size());
  }
}

std::optional<ipoib::Packet> Ipoib::Complete(uint32_t qp, uint32_t id, uint32_t size,
                                             uint32_t status) {
  case_.Log("QP {} completes wr_id {} with status {} and byte_len {}", qp, id, status, size);
  Queue& queue = queues_[has_srq() ? 0 : qp];
  for (const uint8_t* part : PartsOf(queue.posted.extract(id).mapped(), options_.geometry())) {
    MappingAt(part, "is posted").posted_on.reset();
  }
  if (status != 0) {
    queues_[qp].in_error = true;
    if (!has_srq()) queue.drained = queue.posted.empty();
  }
  kernel_.Call([&] { bridge_.complete(qp, id, size, status); });
  return std::exchange(delivered_, std::nullopt);
}

void Ipoib::Free(const ipoib::Packet& packet) {
  const bridge_piece head = delivered_heads_.extract(packet.head).mapped();
  FreeBlock(Bytes(head.address), head.size);
  for (const ipoib::Fragment& fragment : packet.fragments()) FreeBlock(fragment.page, kPageSize);
}

void Ipoib::CompleteUnknown(uint32_t qp, uint32_t id) {
  case_.Log("QP {} completes wr_id {}, which is outside the ring", qp, id);
  kernel_.Call([&] { bridge_.complete(qp, id, 100, 0); });
  if (delivered_) Case::Fail("a packet came of it");
}

void Ipoib::RaiseEvent(uint32_t qp, bool last_wqe_reached) {
  case_.Log("QP {} raises {}", qp,
            last_wqe_reached ? "IB_EVENT_QP_LAST_WQE_REACHED" : "IB_EVENT_COMM_EST");
  queues_[qp].last_wqe_reached |= last_wqe_reached;
  kernel_.Call([&] { bridge_.qp_event(qp, last_wqe_reached); });
  RequireDrainUnderWay();
}

void Ipoib::CompleteDrain() {
  if (!draining_) return;
  case_.Log("the drain work request completes");
  for (Queue& queue : queues_) queue.drained = queue.drain_posted;
  const uint32_t qp = *std::exchange(draining_, std::nullopt);
  kernel_.Call([&] { bridge_.complete_drain(qp); });
  RequireDrainUnderWay();
}

void Ipoib::RequireDrainUnderWay() {
  for (uint32_t qp = 1; qp < queues_.size() && !draining_; ++qp) {
    if (queues_[qp].last_wqe_reached && !queues_[qp].drained) {
      Case::Fail("QP {} has reached its last WQE, but no drain work request is posted", qp);
    }
  }
}

void Ipoib::RunReapTask() {
  case_.Log("the reap task runs, if it is queued");
  kernel_.Call([&] { bridge_.run_reap_task(); });
  for (uint32_t qp = 1; qp < queues_.size(); ++qp) {
    if (queues_[qp].drained && queues_[qp].exists) {
      Case::Fail("QP {} has had its last completion, but is not destroyed", qp);
    }
  }
}

std::vector<uint32_t> Ipoib::RunStaleTask() {
  case_.Log("the stale task runs");
  put_in_error_.clear();
  kernel_.Call([&] { bridge_.run_stale_task(); });
  return put_in_error_;
}

void Ipoib::Poll() {
  if (wedged_) return;
  for (uint32_t qp = 1; qp < queues_.size(); ++qp) {
    Queue& queue = queues_[qp];
    if (!queue.exists || !queue.in_error) continue;
    if (has_srq() && !queue.last_wqe_reached) RaiseEvent(qp, true);
    while (!queue.posted.empty()) Complete(qp, queue.posted.begin()->first, 0, kFlushError);
  }
  CompleteDrain();
}

void* Ipoib::Allocate(unsigned size) {
  void* const block = memory_.Allocate(size);
  if (block == nullptr)
    case_.Log("  {} fails", size == kPageSize ? "alloc_page()" : "dev_alloc_skb()");
  return block;
}

void Ipoib::FreeBlock(void* block, unsigned size) {
  RequireUnmapped(block, size, "freed");
  memory_.Free(Bytes(block), size);
  if (memory_.bad_frees() != 0) Case::Fail("a page or an skb's head was freed twice");
}

void Ipoib::RequireUnmapped(const void* block, size_t size, std::string_view use) {
  const auto mapping = mappings_.lower_bound(block);
  if (mapping != mappings_.end() && mapping->first < Bytes(block) + size) {
    Case::Fail("memory was {} while it was still mapped for DMA", use);
  }
}

Ipoib::Mapping& Ipoib::MappingAt(const void* address, std::string_view use) {
  const auto mapping = mappings_.find(address);
  if (mapping == mappings_.end()) Case::Fail("an address {} that is not mapped for DMA", use);
  return mapping->second;
}

int Ipoib::Map(bridge_piece piece) {
  if (memory_.BlockOf(Bytes(piece.address), piece.size) == nullptr) {
    Case::Fail("{} bytes were mapped for DMA that are not all allocated", piece.size);
  }
  if (on_map && !on_map()) {
    case_.Log("  a DMA mapping fails");
    return 0;
  }
  if (!mappings_.emplace(piece.address, Mapping{piece.size}).second) {
    Case::Fail("memory was mapped for DMA twice");
  }
  return 1;
}

void Ipoib::Unmap(bridge_piece piece) {
  const uint32_t pages = options_.geometry().pages;
  if (piece.address == nullptr && pages < ipoib::kMaxPages && !queues_[0].exists) {
    return case_.Known(known::kShortSrqUnmap, [&] {
      return fmt::format(
          "ipoib_cm_free_rx_ring() unmaps {} pages of a buffer that has {}, the rest at DMA "
          "address 0",
          ipoib::kMaxPages, pages);
    });
  }
  const Mapping& mapping = MappingAt(piece.address, "was unmapped");
  Case::Compare("the size unmapped", piece.size, mapping.size);
  if (mapping.posted_on && queues_[*mapping.posted_on].accepted) {
    Case::Fail("a buffer was unmapped while it was posted");
  }
  std::ranges::copy(mapping.unseen, Bytes(piece.address));
  mappings_.erase(piece.address);
}

void Ipoib::Sync(bridge_piece piece, int for_cpu) {
  Mapping& mapping = MappingAt(piece.address, "was synced");
  if (piece.size > mapping.size) Case::Fail("more was synced than is mapped");
  mapping.cpu_owns = for_cpu != 0;
  if (for_cpu == 0) return;
  std::copy_n(mapping.unseen.begin(), std::min<size_t>(piece.size, mapping.unseen.size()),
              Bytes(piece.address));
}

int Ipoib::Post(unsigned qp, unsigned id, const bridge_piece* pieces, unsigned count) {
  const ipoib::Geometry geometry = options_.geometry();
  if (id >= options_.ring_size || queues_.at(qp).posted.contains(id)) {
    Case::Fail("wr_id {} was posted twice, or is outside the ring", id);
  }
  Case::Compare("a receive's num_sge", count, geometry.pages + 1);
  ipoib::Buffer buffer{.head = Bytes(pieces[0].address)};
  for (unsigned i = 1; i < count; ++i) buffer.pages[i - 1] = Bytes(pieces[i].address);
  if (on_post && !on_post(id, buffer)) {
    case_.Log("  the post of wr_id {} fails", id);
    return 0;
  }
  for (unsigned i = 0; i < count; ++i) {
    Case::Compare("an SGE's length", pieces[i].size, i == 0 ? geometry.head_size : kPageSize);
    Mapping& mapping = MappingAt(pieces[i].address, "was posted");
    Case::Compare("the size mapped for an SGE", mapping.size, pieces[i].size);
    if (mapping.posted_on) Case::Fail("memory was posted that is in another posted buffer");
    if (mapping.cpu_owns) Case::Fail("memory was posted without a sync for the device");
    mapping.posted_on = qp;
    mapping.unseen = {};
  }
  queues_[qp].posted.emplace(id, buffer);
  return 1;
}

void Ipoib::Deliver(const bridge_skb* skb) {
  if (delivered_) Case::Fail("one completion gave two packets");
  CheckSkb(*skb);
  if (skb->nr_frags > ipoib::kMaxPages) Case::Fail("nr_frags is {}", skb->nr_frags);
  uint8_t* const start = skb->mac_header + kPseudoHeaderSize;
  const uint32_t length = skb->tail - start + skb->data_len;
  const uint32_t head_size = options_.geometry().head_size;
  const uint32_t capacity = skb->end - start >= head_size ? head_size : length;
  ipoib::Packet& packet =
      delivered_.emplace(ipoib::Packet{.head = start,
                                       .head_capacity = capacity,
                                       .length = length,
                                       .data_length = skb->data_len,
                                       .true_size = capacity + skb->truesize_added,
                                       .fragment_count = skb->nr_frags});
  RequireUnmapped(skb->head, skb->head_size, "passed up the stack");
  for (unsigned i = 0; i < skb->nr_frags; ++i) {
    const bridge_piece& fragment = skb->frags[i];
    if (memory_.BlockOf(Bytes(fragment.address), fragment.size) == nullptr) {
      Case::Fail("fragment {}, of {} bytes, is not within an allocated page", i, fragment.size);
    }
    RequireUnmapped(fragment.address, fragment.size, "passed up the stack");
    packet.fragment_slots[i] = {Bytes(fragment.address), fragment.size};
  }
  delivered_heads_[start] = {skb->head, skb->head_size};
  header_bytes_ += skb->data - start;
}

void Ipoib::QpEvent(unsigned qp, bridge_qp_event event) {
  Queue& queue = queues_.at(qp);
  switch (event) {
    case kBridgeQpCreated:
      queue.exists = true;
      break;
    case kBridgeQpAccepted:
      queue.accepted = true;
      break;
    case kBridgeQpInError:
      case_.Log("  QP {} is put in the error state", qp);
      queue.in_error = true;
      put_in_error_.push_back(qp);
      break;
    case kBridgeQpDrainPosted:
      if (draining_) Case::Fail("two drain work requests are posted; the CQ has room for one");
      if (!queue.in_error) Case::Fail("the drain was posted on QP {}, which is not in error", qp);
      draining_ = qp;
      for (Queue& each : queues_) each.drain_posted = each.last_wqe_reached;
      break;
    case kBridgeQpDestroyed:
      const bool quiet = has_srq() ? queue.drained : queue.posted.empty();
      if (qp != 0 && queue.accepted && !quiet && !wedged_) {
        Case::Fail("QP {} was destroyed while completions could still come", qp);
      }
      queue.exists = queue.accepted = false;
      break;
  }
}

}  // namespace ibverify::driver
