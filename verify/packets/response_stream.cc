#include "verify/packets/response_stream.h"

#include <algorithm>

namespace ibverify::packets {
namespace {

bool Answers(Verb answer, Verb request) {
  if (answer == Verb::kAtomicAcknowledge) return request == Verb::kAtomic;
  return request == Verb::kRead || request == Verb::kFlush || request == Verb::kAtomicWrite;
}

void CheckReadLength(const Segment& answer, Position position, int mtu, const Claim& read,
                     const RequestStream& requests, Findings& findings) {
  const auto bytes_of = [&](const Claim& request) {
    return (position - request.first) * mtu + answer.payload;
  };
  const Detail detail{bytes_of(read), read.length};
  if (!answer.opcode().ends_message()) {
    if (detail.found >= read.length)
      findings.Add(Cause::kReadOverrun, answer, detail, Basis::kPairing);
    return;
  }
  const auto ends_here = [&](const Claim& request) {
    return request.first <= position && bytes_of(request) == request.length;
  };
  if (!ends_here(read) && std::ranges::none_of(requests.resumptions(), ends_here)) {
    findings.Add(Cause::kReadLength, answer, detail, Basis::kPairing);
  }
}

}  // namespace

bool CheckAnswer(const Segment& answer, int mtu, const RequestStream& requests,
                 Findings& findings) {
  const Opcode& opcode = answer.opcode();
  const Position position = requests.Locate(answer.psn);
  if (const History::Entry* request = requests.At(position)) {
    if (!Answers(opcode.verb, request->opcode().verb)) {
      findings.Add(Cause::kWrongAnswer, answer, {.other_code = request->code}, Basis::kPairing);
      return true;
    }
    if (request->opcode().verb != Verb::kRead) return true;
  }
  const Claim* read = requests.ClaimBefore(position);
  if (opcode.verb != Verb::kReadResponse || read == nullptr || !read->is_read()) return false;
  const Position end = read->first + (mtu != 0 ? PacketsOf(read->length, mtu) : 1);
  if (position >= std::min(end, read->limit)) return false;

  if (position == read->first) {
    if (!opcode.starts_message() && read->follows_on) {
      findings.Add(Cause::kHeadlessAnswer, answer, {}, Basis::kPairing);
    }
  } else if (opcode.starts_message() &&
             std::ranges::count(requests.resumptions(), position, &Claim::first) == 0) {
    findings.Add(Cause::kResumedUnasked, answer, {}, Basis::kPairing);
  }
  if (answer.has_size()) CheckReadLength(answer, position, mtu, *read, requests, findings);
  return true;
}

void ResponseStream::NoticePause(const Segment& packet) {
  const bool paused = packet.time - last_time_ > kPause;
  last_time_ = packet.time;
  if (!paused || Nearest(packet.psn, top_) > top_) return;
  history_.Unbind();
  flow_.mtu.Forget();
  ++flow_.blind[kBeyondHistory];
}

bool ResponseStream::Add(const Segment& packet, bool requested) {
  const Position position = Nearest(packet.psn, top_);
  if (const History::Entry* earlier = history_.At(position)) {
    if (earlier->opcode().verb != packet.opcode().verb) {
      flow_.findings.Add(Cause::kChangedRetransmit, packet, {.other_code = earlier->code});
    }
    return true;
  }
  const bool repeated = history_.WasSeen(position);
  flow_.blind[kBeyondHistory] += history_.IsTooOld(position);

  const History::Entry entry = History::EntryOf(packet, position);
  if (const History::Entry* before = history_.At(position - 1)) {
    CheckOrder(packet, *before, entry, requested);
  }
  if (const History::Entry* after = history_.At(position + 1)) {
    CheckOrder(packet, entry, *after, requested);
  }
  if (!gaps_.empty()) gaps_.Fill(position, position + 1);
  if (!repeated) FindGaps(packet, position);
  history_.Record(entry);
  top_ = std::max(top_, position);
  return repeated;
}

void ResponseStream::CheckOrder(const Segment& packet, const History::Entry& before,
                                const History::Entry& after, bool requested) {
  if (before.opcode().ends_message()) {
    if (after.opcode().starts_message()) return;
    // A request for part of a read is answered with a Last that fills the MTU.
    const bool full =
        before.payload >= flow_.mtu.value() || before.payload == Segment::kUnknownSize;
    if (before.opcode().verb == Verb::kReadResponse && full) {
      if (!requested) flow_.findings.Add(Cause::kResumedUnasked, packet);
      return;
    }
  } else if (after.opcode().verb == Verb::kReadResponse) {
    return;
  }
  const History::Entry& other = PsnOf(before.position) == packet.psn ? after : before;
  flow_.findings.Add(Cause::kOutOfOrder, packet,
                     {.found = PsnOf(other.position), .other_code = other.code});
}

// Only a message's own opcodes show that a PSN next to it must be a response too.
void ResponseStream::FindGaps(const Segment& packet, Position position) {
  const auto require = [&](Position wanted) {
    if (wanted <= start_ || history_.WasSeen(wanted)) return;
    gaps_.Add({wanted, wanted + 1, packet});
    ReportGaps(gaps_.TakeOverflow(top_));
  };
  if (position == top_ + 1) return;
  if (position > top_) {
    const History::Entry* top = history_.At(top_);
    if (top != nullptr && !top->opcode().ends_message()) require(top_ + 1);
  } else if (!packet.opcode().ends_message()) {
    require(position + 1);
  }
  if (!packet.opcode().starts_message()) require(position - 1);
}

void ResponseStream::ReportGaps(const std::vector<Gap>& gaps) {
  for (const Gap& gap : gaps) {
    flow_.findings.Add(Cause::kResponseGap, gap.revealed_by, {.found = PsnOf(gap.begin)});
  }
}

void ResponseStream::Finish() { ReportGaps(gaps_.TakeAll()); }

}  // namespace ibverify::packets
