#include "hw_tests/driver/hfi1/hfi1.h"

#include <algorithm>
#include <cstring>

#include "hw_tests/driver/hfi1/fields.h"
#include "src/draw/noise.h"
#include "src/formats/capture/packet.h"

namespace ibverify::driver {
namespace {

using transport::Header;
using transport::HeaderFormat;
using transport::Operation;
using transport::Path;
using transport::Work;

constexpr uint32_t kPbcDwords = 2;

// Inside the driver, multicast LIDs start at 0xF0000000 in either format.
uint32_t DriverDlid(const Path& path) {
  const bool is_16b = path.format == HeaderFormat::k16B;
  const uint32_t first_multicast = is_16b ? 0xF00000 : 0xC000;
  if (path.dlid == (is_16b ? 0xFFFFFF : 0xFFFF)) return UINT32_MAX;
  return path.dlid < first_multicast ? path.dlid : path.dlid - first_multicast + 0xF0000000;
}

bridge_path DriverPath(const Path& path, const TableIndexes& indexes) {
  bridge_path converted{.is_16b = path.format == HeaderFormat::k16B,
                        .lid = path.port.lid,
                        .lmc = path.port.lmc,
                        .path_bits = path.source_path_bits,
                        .dlid = DriverDlid(path),
                        .sl = path.sl,
                        .sc = path.vl,
                        .pkey = path.pkey,
                        .pkey_index = indexes.pkey,
                        .destination_qp = path.destination_qp,
                        .has_grh = path.global.has_value(),
                        .sgid_index = indexes.sgid};
  if (!path.global) return converted;
  const transport::GlobalRoute& route = *path.global;
  converted.flow_label = route.flow_label;
  converted.traffic_class = route.traffic_class;
  converted.hop_limit = route.hop_limit;
  std::ranges::copy(route.dgid, converted.dgid);
  converted.gid_prefix = capture::Big64(&route.sgid[0]);
  // An index past the table means the port's own GUID. So does, in 16B, the GID that holds a LID.
  const bool means_port_guid = indexes.sgid >= std::size(converted.guids) ||
                               (converted.is_16b != 0 && indexes.sgid == kLidGidIndex);
  const uint64_t guid = capture::Big64(&route.sgid[8]);
  std::ranges::fill(converted.guids, ~guid);
  converted.guids[means_port_guid ? 0 : indexes.sgid] = guid;
  return converted;
}

bool IsMiddle(Operation operation) {
  return capture::kOperations[static_cast<size_t>(operation)].part == capture::Part::kMiddle;
}

// Finds the BTH and the padding as a receiver would.
Header Parsed(bool is_16b, std::span<const uint8_t> bytes) {
  Header header{.format = is_16b ? HeaderFormat::k16B : HeaderFormat::k9B};
  if (bytes.size() > header.storage.size()) Case::Fail("hdr_dwords is {}", bytes.size() / 4);
  std::ranges::copy(bytes, header.storage.begin());
  const bool has_grh = is_16b ? header.storage[8] == 0x0A : (header.storage[1] & 3) == 3;
  header.size = bytes.size();
  header.bth_offset =
      (is_16b ? capture::k16BHeaderSize : capture::kLrhSize) + (has_grh ? capture::kGrhSize : 0);
  if (header.size < header.bth_offset + capture::kBthSize) {
    Case::Fail("hdr_dwords is {}, which leaves no room for the BTH", header.size / 4);
  }
  header.pad = header.storage[header.bth_offset + 1] >> 4 & (is_16b ? 7 : 3);
  return header;
}

// An AHG descriptor replaces some bits of one little-endian word, counted from the PBC.
struct Edit {
  explicit Edit(uint32_t descriptor)
      : enabled(descriptor >> 31),
        start(descriptor >> 24 & 31),
        bits((descriptor >> 20 & 15) == 0 ? 16 : descriptor >> 20 & 15),
        word(descriptor >> 16 & 15),
        value(descriptor & 0xFFFF) {}

  void Apply(Header& header) const {
    if (!enabled) return;
    if (word < kPbcDwords) Case::Fail("an AHG edit changes the PBC");
    uint8_t* const place = &header.storage[size_t{4} * (word - kPbcDwords)];
    const uint32_t mask = ((1U << bits) - 1) << start;
    const uint32_t edited = htole32((capture::Little32(place) & ~mask) | (value << start & mask));
    std::memcpy(place, &edited, sizeof edited);
  }

  bool enabled;
  uint32_t start, bits, word, value;
};

void CheckPbc(const bridge_packet& packet, const Path& path, const Header& header) {
  // In 16B the driver also counts the padding, the ICRC and the tail byte.
  const uint32_t trailer = packet.is_16b != 0 ? header.pad + capture::kIcrcSize + 1 : 0;
  Case::Compare("an inline ACK's PBC length", packet.pbc_dwords,
                kPbcDwords + (header.size + trailer) / 4);
  Case::Compare("an inline ACK's PBC bypass flag", packet.pbc_bypass != 0, packet.is_16b != 0);
  Case::Compare("an inline ACK's PBC SC[4]", packet.pbc_sc4 != 0,
                packet.is_16b == 0 && path.vl >= 16);
}

}  // namespace

Hfi1::Hfi1(Case& owner, const Hfi1Options& options)
    : case_(owner),
      kernel_(owner.kernel()),
      bridge_(*kernel_.entry().hfi1),
      host_{.send = Callback<&Hfi1::Send>,
            .loop_back = Callback<&Hfi1::LoopBack>,
            .complete = Callback<&Hfi1::Complete>,
            .invalidate = Callback<&Hfi1::Invalidate>,
            .program_tid = Callback<&Hfi1::ProgramTid>,
            .use_ahg = options.use_ahg,
            .ahg_entries = options.ahg_entries,
            .txreqs = options.txreqs,
            .tid_segment_size = options.tid_segment_size,
            .tid_entries = options.tid_entries} {
  callback_target<Hfi1> = this;
  if (options.use_ahg) case_.Log("SDMA_AHG is on, with {} free entries", options.ahg_entries);
  if (options.txreqs != Hfi1Options().txreqs) case_.Log("{} txreqs can be had", options.txreqs);
  if (options.tid_segment_size != 0) {
    case_.Log("TID_RDMA and OPFN are on, with segments of {} bytes and {} free TID entries",
              options.tid_segment_size, options.tid_entries);
  }
  kernel_.Call([&] { bridge_.start(&host_); });
}

void Hfi1::AddQueuePair(const Path& path, const Hfi1QpOptions& options) {
  const std::chrono::nanoseconds timeout =
      options.timeout == 0 ? std::chrono::seconds(5)
                           : std::chrono::nanoseconds(int64_t{4096} << options.timeout);
  const bridge_qp settings{.path = DriverPath(path, options.indexes),
                           .is_rc = path.service == transport::Service::kRc,
                           .mtu = options.mtu,
                           .first_psn = options.first_psn,
                           .peer_psn = options.peer_psn,
                           .depth = options.depth,
                           .max_reads = options.max_reads,
                           .unlimited_credit = options.unlimited_credit,
                           .timeout_jiffies = static_cast<uint64_t>(timeout / kernel_.tick())};
  const size_t qp = qps_.size();
  case_.Log("QP {}: {}, MTU {}, first PSN {:#x}, max_rd_atomic {}, timeout_jiffies {}", qp,
            Describe(path), options.mtu, options.first_psn, options.max_reads,
            settings.timeout_jiffies);
  qps_.push_back({.path = path});
  kernel_.Call([&] { bridge_.create_qp(qp, &settings); });
}

bridge_qp_state Hfi1::Inspect(size_t qp) {
  bridge_qp_state state{};
  kernel_.Call([&] { bridge_.inspect(qp, &state); });
  return state;
}

void Hfi1::SetState(size_t qp, bridge_state state) {
  constexpr const char* kNames[] = {"IB_QPS_RTS", "IB_QPS_SQD", "IB_QPS_ERR"};
  case_.Log("the QP goes to {}", kNames[state]);
  if (state == kBridgeError) qps_[qp].refused.reset();
  kernel_.Call([&] { bridge_.set_state(qp, state); });
}

void Hfi1::SetMigrated(size_t qp, bool migrated) {
  case_.Log("s_mig_state becomes {}", migrated ? "IB_MIG_MIGRATED" : "IB_MIG_ARMED");
  kernel_.Call([&] { bridge_.set_migrated(qp, migrated); });
}

void Hfi1::MigrateTo(size_t qp, const Path& path, const TableIndexes& indexes) {
  case_.Log("the QP migrates to {}, SL {}", Describe(path), path.sl);
  qps_[qp].path = path;
  const bridge_path converted = DriverPath(path, indexes);
  kernel_.Call([&] { bridge_.migrate_to(qp, &converted); });
}

void Hfi1::RequestBecn(size_t qp) {
  case_.Log("a FECN sets RVT_S_ECN");
  kernel_.Call([&] { bridge_.request_becn(qp); });
}

void Hfi1::MakeHeader(size_t qp, const transport::PacketFields& fields,
                      std::span<const uint8_t> extension_headers) {
  // The builders promise that a middle packet which follows another differs only in its PSN.
  const auto previous = std::exchange(qps_[qp].previous_header, fields);
  const bool breaks_promise =
      previous && IsMiddle(previous->operation) &&
      (previous->operation != fields.operation || previous->solicited != fields.solicited ||
       previous->payload_size != fields.payload_size);
  const uint32_t opcode =
      static_cast<uint32_t>(qps_[qp].path.service) | static_cast<uint32_t>(fields.operation);
  const bridge_header header{
      .bth0 = opcode << 24 | uint32_t{fields.solicited} << 23,
      .bth2 = uint32_t{fields.ack_request} << 31 | fields.psn,
      .middle = IsMiddle(fields.operation) && !breaks_promise,
      .payload_size = fields.payload_size,
      .extensions = {extension_headers.data(), static_cast<unsigned>(extension_headers.size())}};
  case_.Log("hfi1_make_ruc_header(bth0 {:#010x}, bth2 {:#010x}, middle {}) for {} bytes",
            header.bth0, header.bth2, header.middle, header.payload_size);
  kernel_.Call([&] { bridge_.make_header(qp, &header); });
}

void Hfi1::SendAck(size_t qp, uint32_t psn, uint32_t msn, uint8_t nak, bool becn) {
  case_.Log("hfi1_send_rc_ack(is_fecn {}) with r_ack_psn {:#x}, r_msn {:#x}, r_nak_state {:#x}",
            becn, psn, msn, nak);
  kernel_.Call([&] { bridge_.send_ack(qp, psn, msn, nak, becn); });
}

bool Hfi1::Post(size_t qp, const Hfi1Request& request) {
  constexpr const char* kNames[] = {
      "SEND",          "SEND_WITH_IMM", "RDMA_WRITE",         "RDMA_WRITE_WITH_IMM",
      "SEND_WITH_INV", "RDMA_READ",     "ATOMIC_CMP_AND_SWP", "ATOMIC_FETCH_AND_ADD",
      "LOCAL_INV",     "REG_MR"};
  static_assert(static_cast<int>(Work::kFetchAdd) == kBridgeFetchAdd);
  const transport::WorkRequest& work = request.work;
  bridge_request converted{
      .opcode = request.local == LocalOperation::kNone ? static_cast<bridge_opcode>(work.work)
                : request.local == LocalOperation::kInvalidate ? kBridgeLocalInvalidate
                                                               : kBridgeRegister,
      .solicited = work.solicited,
      .fenced = request.fenced,
      .may_send_at_once = request.may_send_at_once,
      .id = qps_[qp].posted,
      .remote_address = work.extensions.remote_address,
      .swap_or_add = work.extensions.swap_or_add,
      .compare = work.extensions.compare,
      .rkey = work.extensions.rkey,
      .immediate = work.extensions.immediate,
      .invalidate_rkey = work.extensions.invalidate_rkey};
  std::span<const uint8_t> memory = work.payload;
  if (converted.opcode == kBridgeRead) {
    const size_t size = work.extensions.dma_length;
    memory = request.read_into == 0
                 ? NoiseAt(0, size)
                 : std::span(reinterpret_cast<const uint8_t*>(request.read_into), size);
  }
  const bool is_atomic =
      converted.opcode == kBridgeCompareSwap || converted.opcode == kBridgeFetchAdd;
  if (is_atomic)
    memory = {reinterpret_cast<const uint8_t*>(&atomic_result_), sizeof atomic_result_};
  for (uint32_t start = 0, i = 0; start < memory.size(); ++i) {
    const bool cuts = i < request.cuts.size() && !is_atomic;
    const uint32_t end = std::min<size_t>(cuts ? request.cuts[i] : UINT32_MAX, memory.size());
    if (end > start) converted.pieces[converted.piece_count++] = {&memory[start], end - start};
    start = std::max(start, end);
  }
  case_.Log("QP {} posts request {}: IB_WR_{}, {} bytes in {} SGEs{}{}", qp, converted.id,
            kNames[converted.opcode], memory.size(), converted.piece_count,
            work.solicited ? ", solicited" : "", request.fenced ? ", fenced" : "");
  int error = 0;
  kernel_.Call([&] { error = bridge_.post(qp, &converted); });
  if (error != 0 && error != -ENOMEM) Case::Fail("rvt_post_send() returned {}", error);
  qps_[qp].posted += error == 0;
  return error == 0;
}

void Hfi1::Run(size_t qp, bool in_thread) {
  case_.Log("hfi1_do_send(QP {}, in_thread {})", qp, in_thread);
  kernel_.Call([&] { bridge_.run(qp, in_thread); });
}

bool Hfi1::RunIfQueued(size_t qp, bridge_work work) {
  constexpr const char* kNames[] = {"_hfi1_do_send", "_hfi1_do_tid_send",
                                    "tid_rdma_trigger_resume"};
  case_.Log("{}() runs", kNames[work]);
  bool ran = false;
  kernel_.Call([&] { ran = bridge_.run_if_queued(qp, work) != 0; });
  if (!ran) case_.ForgetLastStep();
  return ran;
}

void Hfi1::WakeWaiters() {
  case_.Log("the SDMA engine wakes its waiters");
  kernel_.Call([&] { bridge_.wake_waiters(); });
}

bool Hfi1::FinishDma() {
  bool finished = false;
  kernel_.Call([&] { finished = bridge_.finish_dma() != 0; });
  return finished;
}

void Hfi1::Receive(size_t qp, const Header& header, std::span<const uint8_t> payload, bool fecn) {
  const std::span<const uint8_t> bytes = header.transport();
  const bool has_aeth = capture::kOpcodes[bytes[0]].has(capture::kAeth);
  case_.Log("the peer sends {}, PSN {:#x}{}{}", OpcodeName(header), PsnOf(header),
            has_aeth ? fmt::format(", syndrome {:#04x}", bytes[capture::kBthSize]) : "",
            fecn ? ", FECN" : "");
  const bridge_piece headers{bytes.data(), static_cast<unsigned>(bytes.size())};
  const bridge_piece data{payload.data(), static_cast<unsigned>(payload.size())};
  kernel_.Call([&] { bridge_.receive(qp, headers, data, fecn); });
}

void Hfi1::ExpireRetryTimer(size_t qp) {
  case_.Log("the retry timer expires");
  kernel_.Call([&] { bridge_.expire_retry_timer(qp); });
}

void Hfi1::ExpireRnrTimer(size_t qp) {
  case_.Log("the RNR timer expires");
  kernel_.Call([&] { bridge_.expire_rnr_timer(qp); });
}

bool Hfi1::TakeTidFlow(size_t qp) {
  bool taken = false;
  kernel_.Call([&] { taken = bridge_.take_tid_flow(qp) != 0; });
  if (taken) case_.Log("QP {} takes the last TID flow", qp);
  return taken;
}

void Hfi1::ReleaseTidFlow(size_t qp) {
  case_.Log("QP {} releases its TID flow", qp);
  kernel_.Call([&] { bridge_.release_tid_flow(qp); });
}

int Hfi1::Send(const bridge_packet* packet) {
  std::optional<SentPacket>& refused = qps_.at(packet->qp).refused;
  if (packet->is_inline == 0 && refused.has_value() != (packet->offered_before != 0)) {
    Case::Fail("the packet that the adapter refused does not go first the next time");
  }
  SentPacket sent = packet->offered_before != 0 ? *std::exchange(refused, {}) : Assemble(*packet);
  case_.Log("  QP {} offers {}, PSN {:#x}{}{}", packet->qp, OpcodeName(sent.header),
            PsnOf(sent.header),
            sent.payload.empty() ? "" : fmt::format(", {} bytes", sent.payload.size()),
            sent.is_inline ? ", inline"
            : sent.reused  ? ", by AHG"
                           : "");
  if (on_packet(packet->qp, sent)) return true;
  case_.Log("  the adapter has no room for it");
  sent.offered_before = true;
  refused = std::move(sent);
  return false;
}

SentPacket Hfi1::Assemble(const bridge_packet& packet) {
  const Path& path = qps_[packet.qp].path;
  const auto* const payload = static_cast<const uint8_t*>(packet.payload.address);
  SentPacket sent{
      .header = Parsed(packet.is_16b,
                       {static_cast<const uint8_t*>(packet.header.address), packet.header.size}),
      .payload = {payload, payload + packet.payload.size},
      .reused = packet.ahg_edit_count != 0,
      .is_inline = packet.is_inline != 0,
      .is_urgent = packet.is_urgent != 0};
  CorrectSourceLid(path, sent.header);
  if (sent.is_inline) CheckPbc(packet, path, sent.header);
  if (packet.ahg_store != 0) ahg_entries_[packet.ahg_entry] = sent.header;
  if (sent.reused) sent.header = Regenerate(packet, sent.header);
  return sent;
}

// With edits, the header that the driver built never reaches the adapter.
Header Hfi1::Regenerate(const bridge_packet& packet, const Header& built) {
  if (packet.ahg_use == 0 || packet.ahg_store != 0 || !ahg_entries_.contains(packet.ahg_entry) ||
      packet.ahg_edit_count > std::size(packet.ahg_edits)) {
    Case::Fail("a packet has {} AHG edits, but no stored header that they could apply to",
               packet.ahg_edit_count);
  }
  constexpr uint32_t kPsnWord9B = kPbcDwords + (capture::kLrhSize + 8) / 4;
  constexpr uint32_t kPsnWord16B = kPbcDwords + (capture::k16BHeaderSize + 8) / 4;
  Header as_sent = ahg_entries_[packet.ahg_entry];
  Header as_meant = as_sent;
  for (const uint32_t descriptor : std::span(packet.ahg_edits, packet.ahg_edit_count)) {
    Edit edit(descriptor);
    edit.Apply(as_sent);
    if (packet.is_16b != 0 && edit.word == kPsnWord9B) edit.word = kPsnWord16B;
    edit.Apply(as_meant);
  }
  if (as_sent.storage != as_meant.storage) {
    case_.Known(known::kAhgOffset, [&] {
      return fmt::format("16B, {}: build_ahg() edits the word where 9B has its PSN, so {}",
                         OpcodeName(built), *Difference(as_sent, as_meant));
    });
  }
  return as_meant;
}

void Hfi1::CorrectSourceLid(const Path& path, Header& header) {
  const uint32_t unmasked = path.port.lid | path.source_path_bits;
  const uint32_t masked = path.port.lid | (path.source_path_bits & ((1U << path.port.lmc) - 1));
  uint8_t* const slid = &header.storage[6];
  if (header.format != HeaderFormat::k9B || unmasked == masked ||
      capture::Big16(slid) != unmasked) {
    return;
  }
  case_.Known(known::kPathBits, [&] {
    return fmt::format(
        "9B, {}: LRH.SLID is {:#x} in Linux and {:#x} in the reference, as the path bits are not "
        "masked by the LMC",
        OpcodeName(header), unmasked, masked);
  });
  slid[1] = masked;
}

void Hfi1::LoopBack(unsigned qp, const bridge_piece* payload) {
  case_.Log("  QP {} loops back {} bytes", qp, payload->size);
  if (!on_loop_back) Case::Fail("a request for another port went to rvt_ruc_loopback()");
  on_loop_back(qp, {static_cast<const uint8_t*>(payload->address), payload->size});
}

void Hfi1::Complete(unsigned qp, unsigned long long id, bridge_status status) {
  if (on_completion) on_completion(qp, id, status);
}

int Hfi1::Invalidate(unsigned rkey) {
  if (!on_invalidate) Case::Fail("a key was invalidated that no request names");
  return on_invalidate(rkey) ? 0 : -EINVAL;
}

void Hfi1::ProgramTid(unsigned entry, bridge_piece memory) { on_program_tid(entry, memory); }

}  // namespace ibverify::driver
