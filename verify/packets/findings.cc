#include "verify/packets/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace ibverify::packets {
namespace {

constexpr size_t kMaxFrames = 32;

struct Wording {
  Cause cause;
  Rule rule;
  std::string_view key;
  std::string_view text;
  bool warns = false;  // A packet missing from the capture would explain it.
};

constexpr std::array<Wording, static_cast<size_t>(Cause::kCount)> kWordings{{
    {Cause::kOuterLength, kLength, "outer-length",
     "the length field gives {expected} bytes, but the frame holds {found}"},
    {Cause::kShortOrCut, kLength, "outer-length",
     "the length field gives {expected} bytes, but the frame holds {found}"},
    {Cause::kUdpLength, kLength, "udp-length",
     "the UDP length is {found}, but the IP header leaves {expected} bytes for it"},
    {Cause::kGrhLength, kLength, "grh-length",
     "the GRH's payload length is {found}, but {expected} bytes follow it"},
    {Cause::kFragmented, kLength, "fragment", "the packet is an IP fragment, which RoCE forbids"},
    {Cause::kTooShort, kLength, "too-short",
     "the packet has {found} bytes, but its headers, padding and ICRC need {expected}"},
    {Cause::kUnaligned, kLength, "unaligned",
     "{packet} has {found} bytes of payload and padding, which is no multiple of 4"},
    {Cause::kPaddedMiddle, kLength, "padded-middle",
     "{packet} has a pad count of {found}, but only a message's last packet is padded"},
    {Cause::kWrongPayload, kLength, "wrong-payload",
     "{packet} carries {found} payload bytes, and must carry {expected}"},
    {Cause::kEmptyLast, kLength, "empty-last", "{packet} has no payload"},
    {Cause::kIllegalMtu, kLength, "illegal-mtu",
     "{packet} must fill the path MTU, but its {found} bytes are no MTU"},
    {Cause::kChangedMtu, kLength, "changed-mtu",
     "{packet} carries {found} bytes, but the flow's MTU is {expected}"},
    {Cause::kOverMtu, kLength, "over-mtu",
     "{packet} carries {found} bytes, which is over the MTU of {expected}"},
    {Cause::kOversizeMessage, kLength, "oversize-message",
     "{packet} declares {found} bytes, but a message is at most 2 GiB"},
    {Cause::kWriteLength, kLength, "write-length",
     "{packet} ends a write at {found} bytes, but its RETH declared {expected}"},
    {Cause::kWriteOverrun, kLength, "write-overrun",
     "{packet} leaves a write open at {found} bytes, but its RETH declared {expected}"},
    {Cause::kReadLength, kLength, "read-length",
     "{packet} ends a read at {found} bytes, but the request was for {expected}"},
    {Cause::kReadOverrun, kLength, "read-overrun",
     "{packet} leaves a read open at {found} bytes, but the request was for {expected}"},
    {Cause::kBadIcrc, kIcrc, "icrc",
     "{packet} has the ICRC {found:#010x}, but its bytes give {expected:#010x}"},
    {Cause::kUndefinedOpcode, kSequence, "undefined-opcode",
     "{packet} is no operation of its transport"},
    {Cause::kReservedSyndrome, kSequence, "reserved-syndrome",
     "{packet} has the reserved syndrome {found:#04x}"},
    {Cause::kOutOfOrder, kSequence, "opcode-order",
     "{packet} does not fit beside {other} at PSN {found}"},
    {Cause::kChangedRetransmit, kSequence, "changed-retransmit",
     "{packet} differs in opcode, size or target from the {other} sent before with that PSN"},
    {Cause::kInsideMessage, kSequence, "psn-taken",
     "{packet} takes a PSN that belongs to the {other} at PSN {found}"},
    {Cause::kWrongAnswer, kSequence, "wrong-answer", "{packet} answers a {other}"},
    {Cause::kHeadlessAnswer, kSequence, "headless-answer",
     "{packet} opens the answer to a read, which takes a First or an Only"},
    {Cause::kGap, kSequence, "gap", "{packet} follows a gap: the capture never shows PSN {found}",
     true},
    {Cause::kAcknowledgedGap, kSequence, "acknowledged-gap",
     "{packet} follows a gap: PSN {found} was acknowledged, but the capture does not show it",
     true},
    {Cause::kResponseGap, kSequence, "response-gap",
     "{packet} is beside a gap: the capture never shows the read response with PSN {found}", true},
    {Cause::kJump, kSequence, "jump",
     "{packet} is far from the flow's last PSN, {found}; a new connection may have its QP number",
     true},
    {Cause::kAnswerToNothing, kSequence, "answer-to-nothing",
     "{packet} answers a request of this flow that the capture does not show", true},
    {Cause::kResumedUnasked, kSequence, "resumed-unasked",
     "{packet} resumes a read, but the capture shows no request to resume it", true},
}};

static_assert([] {
  size_t index = 0;
  return std::ranges::all_of(kWordings, [&](const Wording& wording) {
    return wording.cause == static_cast<Cause>(index++);
  });
}());

const Wording& WordingOf(Cause cause) { return kWordings[static_cast<size_t>(cause)]; }

std::string NameOf(uint8_t code) {
  const Opcode& opcode = capture::kOpcodes[code];
  if (opcode.transport == capture::Transport::kCnp) return "CNP";
  return opcode.verb == Verb::kUndefined ? fmt::format("opcode {:#04x}", code)
                                         : std::string(opcode.name);
}

}  // namespace

void Findings::Add(Cause cause, const Mark& packet, const Detail& detail, Basis basis) {
  uint64_t& last_frame = last_frame_[WordingOf(cause).rule];
  if (last_frame == packet.frame) return;
  if (basis == Basis::kOwnFlow) last_frame = packet.frame;
  Group& group = GroupOf({.cause = cause, .basis = basis, .first = packet, .detail = detail});
  ++group.count;
  if (group.frames.size() < kMaxFrames) group.frames.push_back(packet.frame);
}

Findings::Group& Findings::GroupOf(const Group& like) {
  const auto found = std::ranges::find_if(groups_, [&](const Group& group) {
    return group.cause == like.cause && group.basis == like.basis;
  });
  if (found != groups_.end()) return *found;
  return groups_.emplace_back(
      Group{.cause = like.cause, .basis = like.basis, .first = like.first, .detail = like.detail});
}

void Findings::SettlePairing(bool sound) {
  std::vector<Group> groups = std::exchange(groups_, {});
  for (Group& group : groups) {
    if (group.basis == Basis::kPairing && !sound) continue;
    group.basis = Basis::kOwnFlow;
    Group& merged = GroupOf(group);
    merged.count += group.count;
    const size_t room = std::min(kMaxFrames - merged.frames.size(), group.frames.size());
    merged.frames.insert(merged.frames.end(), group.frames.begin(), group.frames.begin() + room);
  }
}

uint64_t Findings::Withdraw(Cause cause) {
  uint64_t count = 0;
  for (const Group& group : groups_) count += group.cause == cause ? group.count : 0;
  std::erase_if(groups_, [&](const Group& group) { return group.cause == cause; });
  return count;
}

void Findings::Report(std::string_view flow, Tally& tally) const {
  for (const Group& group : groups_) {
    const Wording& wording = WordingOf(group.cause);
    RuleTally& rule = tally.rules[wording.rule];
    (wording.warns ? rule.warned : rule.failed) += group.count;
    std::vector<Finding>& findings = wording.warns ? rule.warnings : rule.failures;
    if (findings.size() == kMaxWitnesses) continue;
    const std::string what = fmt::format(
        fmt::runtime(wording.text),
        fmt::arg("packet", fmt::format("{} (PSN {})", NameOf(group.first.code), group.first.psn)),
        fmt::arg("other", NameOf(group.detail.other_code)), fmt::arg("found", group.detail.found),
        fmt::arg("expected", group.detail.expected));
    const std::string more =
        group.count > 1 ? fmt::format("; {} more like it", Grouped(group.count - 1)) : "";
    const Tally::Part& part = tally.PartWith(group.first.frame);
    const uint64_t frame = group.first.frame - part.frames_before;
    findings.push_back({{.text = fmt::format("frame {}, {}: {}{}", frame, flow, what, more),
                         .key = fmt::format("{} {} frame {}", wording.key, flow, frame),
                         .violations = group.count,
                         .frames = tally.NumbersInFile(group.frames)},
                        part.file});
  }
}

}  // namespace ibverify::packets
