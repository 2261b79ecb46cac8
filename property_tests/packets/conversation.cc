#include "property_tests/packets/conversation.h"

#include <algorithm>
#include <random>

namespace ibverify::model {
namespace {

using transport::Operation;
using enum Operation;

constexpr uint8_t kAck = 0x1F;
constexpr uint8_t kSequenceNak = 0x60;

uint32_t PacketCount(uint32_t length, uint32_t mtu) {
  return std::max(1U, (length + mtu - 1) / mtu);
}
uint32_t PsnCount(const Message& message, uint32_t mtu) {
  return message.kind == Kind::kAtomic ? 1 : PacketCount(message.length, mtu);
}

Operation DataOperation(const Message& message, bool first, bool last) {
  const int base = static_cast<int>(message.kind == Kind::kWrite ? kWriteFirst : kSendFirst);
  const int part = last ? (first ? 4 : 2) + message.immediate : (first ? 0 : 1);
  return static_cast<Operation>(base + part);
}

// A packet, with its PSN counted from the connection's first.
struct InFlight {
  uint32_t index;
  Sent sent;
};

class Simulation {
 public:
  Simulation(const Connection& connection, const Network& network)
      : connection_(connection), network_(network), random_(network.seed) {
    for (const Message& message : connection.messages) {
      const uint32_t count = PsnCount(message, connection.mtu);
      for (uint32_t part = 0; part < count; ++part) psns_.push_back({&message, part, count});
    }
  }

  std::vector<Sent> Run() {
    while (complete_ < psns_.size()) {
      const std::vector<InFlight> requests = Carry(NextRequests());
      if (connection_.service == transport::Service::kUc) {
        complete_ = requested_;
        continue;
      }
      std::vector<InFlight> answers;
      for (const InFlight& request : requests) Respond(request, answers);
      for (const InFlight& answer : Carry(std::move(answers))) Accept(answer);
    }
    return std::move(tap_);
  }

 private:
  struct Psn {
    const Message* message;
    uint32_t part;
    uint32_t parts;

    bool awaits_data() const { return message->kind >= Kind::kRead; }
  };

  bool Chance(unsigned percent) { return percent != 0 && random_() % 100 < percent; }

  InFlight Packet(bool is_answer, uint32_t index, Operation operation, uint32_t payload,
                  const transport::Extensions& extensions) const {
    return {index,
            {.is_answer = is_answer,
             .service = connection_.service,
             .destination_qp = connection_.qp + is_answer,
             .fields = {.operation = operation,
                        .psn = (connection_.first_psn + index) & transport::kPsnMask,
                        .payload_size = payload},
             .extensions = extensions}};
  }

  std::vector<InFlight> NextRequests() {
    std::vector<InFlight> requests;
    const uint32_t mtu = connection_.mtu;
    const uint32_t end = std::min<size_t>(psns_.size(), complete_ + connection_.window);
    for (uint32_t index = complete_; index < end; requested_ = index) {
      const auto [message, part, parts] = psns_[index];
      const uint32_t left = message->length - part * mtu;
      // Every message has one address, as in perftest.
      transport::Extensions target{.remote_address = 0x10000 + part * mtu, .dma_length = left};
      if (message->kind == Kind::kRead) {
        if (part > 0 && connection_.resumes_one_packet) target.dma_length = std::min(left, mtu);
        requests.push_back(Packet(false, index, kReadRequest, 0, target));
        index += parts - part;
      } else if (message->kind == Kind::kAtomic) {
        requests.push_back(Packet(false, index++, kFetchAdd, 0, target));
      } else {
        const Operation operation = DataOperation(*message, part == 0, part + 1 == parts);
        requests.push_back(Packet(false, index++, operation, std::min(left, mtu), target));
      }
    }
    return requests;
  }

  // Returns those that arrive.
  std::vector<InFlight> Carry(std::vector<InFlight> packets) {
    for (size_t i = 1; i < packets.size(); ++i) {
      if (Chance(network_.reordering)) std::swap(packets[i], packets[random_() % i]);
    }
    std::vector<InFlight> arrived;
    for (const InFlight& packet : packets) {
      const bool lost = Chance(network_.loss);
      if (lost && Chance(50)) continue;
      for (int copies = 1 + Chance(network_.duplication); copies > 0; --copies) {
        tap_.push_back(packet.sent);
        if (!lost) arrived.push_back(packet);
      }
    }
    return arrived;
  }

  void Respond(const InFlight& request, std::vector<InFlight>& answers) {
    if (request.index > expected_) {
      if (!nak_sent_) {
        answers.push_back(Packet(true, expected_, kAcknowledge, 0, {.syndrome = kSequenceNak}));
      }
      nak_sent_ = true;
      return;
    }
    const Psn& psn = psns_[request.index];
    const bool is_new = request.index == expected_;
    if (is_new) {
      expected_ += psn.awaits_data() ? psn.parts : 1;
      nak_sent_ = false;
    }
    if (psn.message->kind == Kind::kRead) {
      RespondToRead(request, answers);
    } else if (psn.message->kind == Kind::kAtomic) {
      answers.push_back(Packet(true, request.index, kAtomicAcknowledge, 0, {.syndrome = kAck}));
    } else if (!is_new || psn.part + 1 == psn.parts) {
      answers.push_back(Packet(true, expected_ - 1, kAcknowledge, 0, {.syndrome = kAck}));
    }
  }

  void RespondToRead(const InFlight& request, std::vector<InFlight>& answers) const {
    const uint32_t length = request.sent.extensions.dma_length;
    const uint32_t count = PacketCount(length, connection_.mtu);
    const bool opens = psns_[request.index].part == 0 || connection_.resumes_with_first;
    for (uint32_t part = 0; part < count; ++part) {
      const bool first = part == 0 && opens;
      const Operation operation = part + 1 == count
                                      ? (first ? kReadResponseOnly : kReadResponseLast)
                                      : (first ? kReadResponseFirst : kReadResponseMiddle);
      const uint32_t payload = std::min(connection_.mtu, length - part * connection_.mtu);
      answers.push_back(Packet(true, request.index + part, operation, payload, {.syndrome = kAck}));
    }
  }

  // Any answer acknowledges the sends and writes before it.
  void Accept(const InFlight& answer) {
    const uint32_t end = answer.index + (answer.sent.extensions.syndrome == kAck);
    while (complete_ < end && !psns_[complete_].awaits_data()) ++complete_;
    if (complete_ == answer.index && answer.sent.fields.operation != kAcknowledge) ++complete_;
  }

  const Connection& connection_;
  const Network& network_;
  std::minstd_rand random_;
  std::vector<Psn> psns_;
  std::vector<Sent> tap_;
  uint32_t complete_ = 0;  // The requester's.
  uint32_t requested_ = 0;
  uint32_t expected_ = 0;  // The responder's.
  bool nak_sent_ = false;
};

}  // namespace

std::vector<Sent> Converse(const Connection& connection, const Network& network) {
  return Simulation(connection, network).Run();
}

uint32_t PsnCount(const Connection& connection) {
  uint32_t count = 0;
  for (const Message& message : connection.messages) count += PsnCount(message, connection.mtu);
  return count;
}

}  // namespace ibverify::model
