// Correct traffic raises no alarm, however it was captured; a planted fault is always found.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "property_tests/packets/frames.h"
#include "property_tests/packets/verdict.h"
#include "src/draw/draw.h"

namespace ibverify::model {
namespace {

using transport::kPsnMask;
using transport::Operation;
using transport::Service;
using enum Operation;

Wire AnyWire(Wire last = Wire::kOpa16B) { return static_cast<Wire>(Draw(0, Raw(last))); }

Connection AnyConnection(Service service = Service::kRc) {
  Connection connection{.service = service,
                        .mtu = 256U << Draw(0, 4),
                        .first_psn = DrawFlag() ? kPsnMask - Draw(0, 20) : Draw(0, kPsnMask),
                        .window = Draw(1, 24),
                        .resumes_with_first = DrawFlag(),
                        .resumes_one_packet = Draw(0, 3) == 3};
  for (uint32_t count = Draw(1, 12); count > 0; --count) {
    const uint32_t whole = Draw(0, 5) * connection.mtu;
    connection.messages.push_back({static_cast<Kind>(Draw(0, service == Service::kRc ? 3 : 1)),
                                   whole + (DrawFlag() ? Draw(0, connection.mtu) : 0), DrawFlag()});
  }
  return connection;
}

// Has a message of each kind, of at least four packets where it can.
Connection BusyConnection() {
  Connection connection = AnyConnection();
  for (const Kind kind : {Kind::kSend, Kind::kWrite, Kind::kRead, Kind::kAtomic}) {
    connection.messages.insert(connection.messages.begin() + Draw(0, connection.messages.size()),
                               {kind, 3 * connection.mtu + Draw(2, connection.mtu - 1)});
  }
  connection.window = PsnCount(connection);
  return connection;
}

Network BadNetwork() {
  return {.loss = Draw(0, 25),
          .reordering = Draw(0, 25),
          .duplication = Draw(0, 10),
          .seed = Draw(0, 1 << 30)};
}

// The index of a packet with one of these operations.
size_t AnyOf(const std::vector<Sent>& packets, std::initializer_list<Operation> operations) {
  std::vector<size_t> fitting;
  for (size_t i = 0; i < packets.size(); ++i) {
    if (std::ranges::count(operations, packets[i].fields.operation) > 0) fitting.push_back(i);
  }
  return fitting.at(Draw(0, fitting.size() - 1));
}

// Shuffles the requests, which in a BusyConnection() all come before the answers.
void ShuffleRequests(std::vector<Sent>& packets) {
  std::shuffle(packets.begin() + 1, std::ranges::find(packets, true, &Sent::is_answer),
               std::minstd_rand(Draw(0, 1 << 30)));
}

RC_GTEST_PROP(CorrectTraffic, PassesOverAnyNetwork, ()) {
  const std::vector<Sent> packets = Converse(AnyConnection(), BadNetwork());
  const Verdict verdict = VerdictOn(CaptureOf(packets, AnyWire()));
  RC_ASSERT(verdict.Complaints() == "");
  RC_ASSERT(verdict.sequence.status == Status::kPass);

  std::set<std::pair<bool, uint32_t>> seen;
  double retransmits = 0;
  double naks = 0;
  for (const Sent& packet : packets) {
    if (packet.fields.operation == kAcknowledge) {
      naks += packet.extensions.syndrome == 0x60;
    } else {
      retransmits += !seen.emplace(packet.is_answer, packet.fields.psn).second;
    }
  }
  RC_ASSERT(MetricOf(verdict.length, "packets") == packets.size());
  RC_ASSERT(MetricOf(verdict.sequence, "retransmits") == retransmits);
  RC_ASSERT(MetricOf(verdict.sequence, "naks") == naks);
}

RC_GTEST_PROP(CorrectTraffic, PassesInOneDirection, ()) {
  Connection connection = AnyConnection();
  const bool answers = DrawFlag();
  // Without its request, the answer to part of a read looks as if a packet were missing.
  connection.resumes_one_packet &= !answers;
  std::vector<Sent> packets = Converse(connection, BadNetwork());
  std::erase_if(packets, [&](const Sent& packet) { return packet.is_answer != answers; });
  RC_ASSERT(VerdictOn(CaptureOf(packets, AnyWire())).Complaints() == "");
}

RC_GTEST_PROP(CorrectTraffic, PassesAtAnySnapLength, ()) {
  Connection connection = AnyConnection();
  connection.resumes_one_packet = false;
  const Wire wire = AnyWire(Wire::kOpa9B);
  const std::vector<WireFrame> frames = FramesOf(Converse(connection, BadNetwork()), wire);
  const size_t snap = frames.front().bth + Draw(12, 40);
  const Verdict verdict = VerdictOn(CaptureOf(frames, LinkTypeOf(wire), snap));
  RC_ASSERT(verdict.Complaints() == "");
  const size_t vcrc = wire == Wire::kInfiniBand || wire == Wire::kInfiniBandGlobal ? 2 : 0;
  const double cut = std::ranges::count_if(
      frames, [&](const WireFrame& frame) { return frame.bytes.size() - vcrc > snap; });
  RC_ASSERT(MetricOf(verdict.icrc, "unchecked_cut", 0) == cut);
  RC_ASSERT((verdict.icrc.status == Status::kSkipped) == (cut == frames.size()));
}

RC_GTEST_PROP(CorrectTraffic, PassesFromAnyPointToAnyOther, ()) {
  const std::vector<Sent> packets =
      Converse(AnyConnection(DrawFlag() ? Service::kUc : Service::kRc));
  const size_t start = Draw(0, packets.size() - 1);
  const size_t count = Draw(1, packets.size() - start);
  const Verdict verdict = VerdictOn(CaptureOf(std::span(packets).subspan(start, count), AnyWire()));
  RC_ASSERT(verdict.Complaints() == "");
}

// Connections that start at one PSN are easily taken for each other.
std::vector<Sent> InterleavedConnections(Service service) {
  const uint32_t shared_psn = Draw(0, kPsnMask);
  std::minstd_rand random(Draw(0, 1 << 30));
  std::vector<std::pair<double, Sent>> timed;
  for (uint32_t count = Draw(1, 4); count > 0; --count) {
    Connection connection = AnyConnection(service);
    connection.qp = 16 * count;
    connection.resumes_one_packet = false;
    if (DrawFlag()) connection.first_psn = shared_psn;
    double time = Draw(0, 50);
    for (const Sent& packet : Converse(connection, BadNetwork())) {
      timed.emplace_back(time += random() % 4, packet);
    }
  }
  std::ranges::stable_sort(timed, {}, &std::pair<double, Sent>::first);
  std::vector<Sent> packets;
  for (const auto& [time, packet] : timed) packets.push_back(packet);
  return packets;
}

RC_GTEST_PROP(CorrectTraffic, PassesAmongOtherConnections, ()) {
  const std::vector<Sent> packets = InterleavedConnections(Service::kRc);
  RC_ASSERT(VerdictOn(CaptureOf(packets, AnyWire())).Complaints() == "");
}

RC_GTEST_PROP(CorrectTraffic, NeverFailsWhateverTheCaptureMisses, ()) {
  std::vector<Sent> packets = InterleavedConnections(Draw(0, 4) == 4 ? Service::kUc : Service::kRc);
  packets.erase(packets.begin(), packets.begin() + Draw(0, packets.size() / 2));
  std::minstd_rand random(Draw(0, 1 << 30));
  std::erase_if(packets,
                [&, missed = Draw(0, 20)](const Sent&) { return random() % 100 < missed; });
  RC_ASSERT(VerdictOn(CaptureOf(packets, AnyWire())).Failures() == "");
}

RC_GTEST_PROP(CorrectTraffic, IsSummarisedWithEachMessageOnce, ()) {
  Connection connection = AnyConnection();
  double bytes = 0;
  for (Message& message : connection.messages) {
    message.kind = std::min(message.kind, Kind::kWrite);
    bytes += message.length;
  }
  const Verdict verdict = VerdictOn(CaptureOf(Converse(connection, BadNetwork())));
  const std::vector<Table::Row>& rows = verdict.sequence.tables.at(0).rows;
  const auto row = std::ranges::find(rows, "192.0.2.1 to 192.0.2.2 QP 0x10", &Table::Row::label);
  RC_ASSERT(row != rows.end());
  RC_ASSERT(row->values.at(1) == connection.messages.size());
  RC_ASSERT(row->values.at(2) == bytes);
}

RC_GTEST_PROP(PlantedFault, InAnyTransportBitBreaksTheIcrc, ()) {
  const Wire wire = AnyWire(Wire::kOpa9B);
  std::vector<WireFrame> frames = FramesOf(Converse(BusyConnection(), BadNetwork()), wire);
  const size_t victim = Draw(0, frames.size() - 1);
  WireFrame& frame = frames[victim];
  const size_t offset = Draw(0, DrawFlag() ? 11 : frame.bytes.size() - frame.bth - 3);
  frame.bytes[frame.bth + offset] ^= 1 << Draw(0, 7);
  const Result icrc = VerdictOn(CaptureOf(frames, LinkTypeOf(wire))).icrc;
  const bool is_variant = offset == 4;
  RC_ASSERT(icrc.violations == (is_variant ? 0U : 1U));
  RC_ASSERT(is_variant || Blames(icrc, victim + 1));
}

RC_GTEST_PROP(PlantedFault, InALengthFieldFails, ()) {
  const Wire wire = AnyWire();
  std::vector<WireFrame> frames = FramesOf(Converse(BusyConnection(), BadNetwork()), wire);
  const size_t victim = Draw(0, frames.size() - 1);
  WireFrame& frame = frames[victim];
  // RoCEv1's one length field may fall short of the frame, as Ethernet allows a trailer.
  size_t field = frame.network + (wire == Wire::kRoceIpv4 || wire == Wire::kOpa16B ? 2 : 4);
  if (wire <= Wire::kRoceIpv6 && DrawFlag()) field = frame.bth - 4;
  if (wire == Wire::kInfiniBandGlobal && DrawFlag()) field = frame.bth - 36;
  if (wire == Wire::kRoceV1) {
    ++frame.bytes[field];
  } else {
    frame.bytes[wire == Wire::kOpa16B ? field : field + 1] ^= 1 << Draw(4, 7);
  }
  const Result length = VerdictOn(CaptureOf(frames, LinkTypeOf(wire))).length;
  RC_ASSERT(length.violations == 1U);
  RC_ASSERT(Blames(length, victim + 1));
}

RC_GTEST_PROP(PlantedFault, InAPayloadSizeFails, ()) {
  const Connection connection = BusyConnection();
  std::vector<Sent> packets = Converse(connection);
  uint32_t& size = packets[AnyOf(packets, {kSendFirst, kSendMiddle, kWriteFirst, kWriteMiddle,
                                           kWriteLast, kReadResponseMiddle, kReadResponseLast})]
                       .fields.payload_size;
  size -= Draw(1, std::min(size, 8U));
  if (DrawFlag()) ShuffleRequests(packets);
  RC_ASSERT(VerdictOn(CaptureOf(packets, AnyWire())).length.status == Status::kFail);
}

RC_GTEST_PROP(PlantedFault, InADeclaredLengthFails, ()) {
  const Connection connection = BusyConnection();
  std::vector<Sent> packets = Converse(connection);
  Sent& victim = packets[AnyOf(packets, {kWriteFirst, kWriteOnly, kReadRequest})];
  uint32_t& length = victim.extensions.dma_length;
  const uint32_t error = DrawFlag() ? 1 : connection.mtu;
  length += length >= error && DrawFlag() ? -error : error;
  if (DrawFlag()) ShuffleRequests(packets);
  RC_ASSERT(VerdictOn(CaptureOf(packets, AnyWire())).length.status == Status::kFail);
}

RC_GTEST_PROP(PlantedFault, InAnOpcodeFails, ()) {
  std::vector<Sent> packets = Converse(BusyConnection());
  const std::array kWrong{kSendFirst, kSendLast, kSendOnly, kWriteMiddle, kWriteLast, kFetchAdd};
  packets[AnyOf(packets, {kSendMiddle})].fields.operation = kWrong[Draw(0, kWrong.size() - 1)];
  if (DrawFlag()) ShuffleRequests(packets);
  RC_ASSERT(VerdictOn(CaptureOf(packets, AnyWire())).sequence.status == Status::kFail);
}

RC_GTEST_PROP(PlantedFault, InARetransmitFails, ()) {
  std::vector<Sent> packets = Converse(BusyConnection(), BadNetwork());
  Sent copy = packets[AnyOf(packets, {kSendLast, kWriteFirst, kReadRequest, kFetchAdd})];
  if (copy.fields.operation == kSendLast)
    copy.fields.payload_size = copy.fields.payload_size == 1 ? 2 : 1;
  if (copy.fields.operation == kFetchAdd) copy.fields.operation = kCompareSwap;
  copy.extensions.remote_address += 8;
  packets.push_back(copy);
  const Result sequence = VerdictOn(CaptureOf(packets, AnyWire())).sequence;
  RC_ASSERT(sequence.status == Status::kFail);
  RC_ASSERT(Blames(sequence, packets.size()));
}

RC_GTEST_PROP(PlantedFault, InAReadsPsnsFails, ()) {
  std::vector<Sent> packets = Converse(BusyConnection());
  Sent intruder = packets[AnyOf(packets, {kReadResponseMiddle})];
  intruder.is_answer = false;
  --intruder.destination_qp;
  intruder.fields = {.operation = DrawFlag() ? kSendOnly : kReadRequest,
                     .psn = intruder.fields.psn};
  packets.push_back(intruder);
  const Result sequence = VerdictOn(CaptureOf(packets, AnyWire())).sequence;
  RC_ASSERT(sequence.status == Status::kFail);
  RC_ASSERT(Blames(sequence, packets.size()));
}

RC_GTEST_PROP(PlantedFault, InTheKindOfAnswerFails, ()) {
  std::vector<Sent> packets = Converse(BusyConnection());
  const size_t victim = AnyOf(packets, {kAcknowledge, kAtomicAcknowledge});
  packets[victim].fields.operation = kReadResponseOnly;
  const Result sequence = VerdictOn(CaptureOf(packets, AnyWire())).sequence;
  RC_ASSERT(sequence.status == Status::kFail);
  RC_ASSERT(Blames(sequence, victim + 1));
}

RC_GTEST_PROP(MissingPacket, WarnsAtTheFrameAfterIt, ()) {
  std::vector<Sent> packets = Converse(BusyConnection());
  const size_t victim = AnyOf(packets, {kSendMiddle, kWriteMiddle, kReadResponseMiddle});
  packets.erase(packets.begin() + victim);
  const Verdict verdict = VerdictOn(CaptureOf(packets, AnyWire()));
  RC_ASSERT(verdict.Failures() == "");
  RC_ASSERT(verdict.sequence.status == Status::kWarn);
  RC_ASSERT(verdict.sequence.violations == 1U);
  RC_ASSERT(Blames(verdict.sequence, victim + 1));
}

RC_GTEST_PROP(DamagedFrames, AreAllAccountedFor, ()) {
  const Wire wire = AnyWire();
  std::vector<WireFrame> frames = FramesOf(Converse(BusyConnection(), BadNetwork()), wire);
  std::minstd_rand random(Draw(0, 1 << 30));
  for (WireFrame& frame : std::span(frames).subspan(1)) {
    while (random() % 2 != 0) {
      frame.bytes[random() % std::min(frame.bytes.size(), frame.bth + 32)] = random();
    }
    if (random() % 8 == 0) frame.bytes.resize(random() % (frame.bth + 32));
  }
  const Result length = VerdictOn(CaptureOf(frames, LinkTypeOf(wire))).length;
  RC_ASSERT(MetricOf(length, "packets", 0) + MetricOf(length, "other_frames", 0) == frames.size());
}

}  // namespace
}  // namespace ibverify::model
