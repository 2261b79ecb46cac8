// hfi1's headers against the reference builder's.
#include "hw_tests/driver/hfi1/draws.h"
#include "hw_tests/driver/hfi1/fields.h"
#include "hw_tests/driver/hfi1/properties.h"
#include "src/draw/draw.h"
#include "src/transport/properties/packets.h"
#include "src/transport/properties/properties.h"

namespace ibverify::driver {
namespace {

using transport::Migration;
using transport::Operation;

TableIndexes PickIndexes(Step& step) { return {.pkey = step.Below(16), .sgid = step.Below(7)}; }

// One queue pair's builder in each implementation.
class BothBuilders {
 public:
  explicit BothBuilders(Case& owner)
      : path_(DrawAnyPath()),
        psn_(DrawPsn()),
        reference_(path_),
        hfi1_(owner, {.ahg_entries = Draw(0, 7) == 7 ? 0U : 1U}) {
    Step step;
    hfi1_.AddQueuePair(path_, {.indexes = indexes_ = PickIndexes(step)});
    hfi1_.on_packet = [this](size_t, const SentPacket& packet) {
      built_ = packet.header;
      return true;
    };
    owner.kernel().hooks().should_fail = [this](std::string_view function) {
      return function == "driver_lstate" && !link_is_active_;
    };
  }

  void BuildAny(Step& step) {
    const uint32_t index = step.Below(is_rc() ? 23 : 12);
    Build({.operation = static_cast<Operation>(index + (index >= 21)),
           .solicited = step.OneIn(2),
           .ack_request = step.OneIn(2),
           .payload_size = step.Below(transport::kMaxPayload + 1)},
          transport::ExtensionsAt(step.Below(256)));
  }

  void BuildMiddles(Step& step) {
    for (uint32_t count = 1 + step.Below(3); count > 0; --count) {
      Build(
          {.operation = Operation::kSendMiddle, .ack_request = step.OneIn(4), .payload_size = 256},
          {});
    }
  }

  void RequestBecn() {
    becn_pending_ = true;
    hfi1_.RequestBecn(0);
  }

  void ToggleMigration() {
    migrated_ = !migrated_;
    reference_.SetMigration(migration());
    hfi1_.SetMigrated(0, migrated_);
  }

  void MigrateToAnotherPath(Step& step) {
    path_.sl = (path_.sl + 1) % 16;
    path_.vl = (path_.vl + 1) % 32;
    ++path_.pkey;
    migrated_ = true;
    reference_ = transport::HeaderBuilder(path_);
    hfi1_.MigrateTo(0, path_, indexes_ = PickIndexes(step));
  }

  void SendInlineAck(Step& step) {
    if (!is_rc() || path_.port.lid == 0) return;  // Nothing is received without a LID.
    // The inline path leaves this GID as it is, which only RC to a 16B group could show.
    if (path_.dlid >= 0xF00000 && indexes_.sgid == kLidGidIndex) return;
    const uint8_t nak = step.OneIn(2) ? kSequenceNak + step.Below(4) : 0;
    const bool becn = step.OneIn(2);
    const uint32_t msn = step.Below(UINT32_MAX);
    transport::HeaderBuilder builder(path_);
    builder.SetMigration(migration());
    if (becn) builder.RequestBecn();
    transport::Header expected =
        builder.Build({.operation = Operation::kAcknowledge},
                      {.msn = msn, .syndrome = nak != 0 ? nak : kNoCreditCount});
    SetPsn(expected, psn_);
    link_is_active_ = !step.OneIn(8);
    hfi1_.SendAck(0, psn_, msn, nak, becn);
    if (link_is_active_) return Compare(expected);
    if (built_) Case::Fail("an ACK was sent although the link is not active");
  }

 private:
  bool is_rc() const { return path_.service == transport::Service::kRc; }
  Migration migration() const { return migrated_ ? Migration::kMigrated : Migration::kArmed; }

  void Build(transport::PacketFields fields, const transport::Extensions& extensions) {
    if (std::exchange(becn_pending_, false)) reference_.RequestBecn();
    transport::Header expected = reference_.Build(fields, extensions);
    fields.psn = psn_++ & kOpaPsnMask;
    SetPsn(expected, fields.psn);
    hfi1_.MakeHeader(0, fields, expected.transport().subspan(capture::kBthSize));
    Compare(expected);
  }

  void Compare(const transport::Header& expected) {
    if (!built_) Case::Fail("no {} was sent", OpcodeName(expected));
    ComparePackets({&*built_}, {&expected});
    built_.reset();
  }

  transport::Path path_;
  TableIndexes indexes_;
  uint32_t psn_;
  bool migrated_ = true;
  bool link_is_active_ = true;
  bool becn_pending_ = false;
  transport::HeaderBuilder reference_;
  Hfi1 hfi1_;
  std::optional<transport::Header> built_;
};

void SameHeaders(Case& owner) {
  BothBuilders both(owner);
  for (uint32_t steps = Draw(1, 16); steps > 0; --steps) {
    Step step;
    switch (step.Kind({1, 6, 8, 3, 1, 2, 3})) {
      case 1:
        both.BuildAny(step);
        break;
      case 2:
        both.BuildMiddles(step);
        break;
      case 3:
        both.RequestBecn();
        break;
      case 4:
        both.ToggleMigration();
        break;
      case 5:
        both.MigrateToAnotherPath(step);
        break;
      case 6:
        both.SendInlineAck(step);
        break;
    }
  }
}

}  // namespace

std::vector<Property> HeaderProperties() {
  return {{"same-headers", SameHeaders},
          {"headers-decode",
           [](Case& owner) { HeadersDecodeToWhatWasBuilt(Hfi1Implementation(owner)); }},
          {"header-reuse", [](Case& owner) {
             HeadersAreReusedOnlyWhenNothingElseChanges(Hfi1Implementation(owner));
           }}};
}

}  // namespace ibverify::driver
