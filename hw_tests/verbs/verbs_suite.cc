// Moves data through libibverbs and librdmacm, and looks at what arrives and at the wire.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "hw_tests/publish/publish.h"
#include "hw_tests/rigs/suite.h"
#include "hw_tests/verbs/expectations.h"
#include "hw_tests/verbs/ingress_filters.h"
#include "verify/check.h"

namespace ibverify::verbs {
namespace {

using testing::AnyOf;
using testing::ContainerEq;
using testing::Each;
using testing::ElementsAre;
using testing::ElementsAreArray;

// A few packets short of the wrap at 2^24.
constexpr uint32_t kLatePsn = 0xFFFFF0;

// Every operation of the service at every size, over scatter lists of differing shapes.
std::vector<Message> EveryOperation(ibv_qp_type service, const std::vector<uint32_t>& sizes) {
  constexpr uint32_t kParts[] = {1, 2, 3, 7, 16, 1, 5};
  std::vector<Message> messages;
  for (const uint32_t size : sizes) {
    for (const ibv_wr_opcode opcode : {IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ, IBV_WR_SEND,
                                       IBV_WR_RDMA_WRITE_WITH_IMM, IBV_WR_SEND_WITH_IMM}) {
      if (opcode == IBV_WR_RDMA_READ && service != IBV_QPT_RC) continue;
      const size_t n = messages.size();
      Message& message =
          messages.emplace_back(Message{opcode, size, kParts[n % 7], kParts[n / 2 % 7]});
      message.solicited = message.consumes_receive() && n % 3 == 0;
    }
  }
  return messages;
}

// Every pad length, and each side of where a message gains a packet.
std::vector<uint32_t> SizesAround(uint32_t mtu) {
  return {0, 1, 2, 3, 4, mtu - 1, mtu, mtu + 1, 2 * mtu, 2 * mtu + 2, 5 * mtu + 3};
}

void ExpectDelivered(const std::vector<Message>& messages, const TransferReport& report) {
  EXPECT_EQ(report.completions, std::vector(messages.size(), IBV_WC_SUCCESS));
  EXPECT_THAT(report.receives, ElementsAreArray(ExpectedReceives(messages)));
  EXPECT_THAT(report.one_sided, ElementsAreArray(ExpectedOneSided(messages)));
}

// Expects every packet.* requirement to pass, and returns their metrics.
std::map<std::string, double> ExpectSoundPackets(const TransferReport& report) {
  const std::vector<std::string> ids{"packet.length", "packet.icrc", "packet.sequence"};
  const std::vector<Result> results =
      Check(AssembleEvidence(ReadDocuments("capture", report.pcap, EvidenceFormats())), ids);
  EXPECT_EQ(results.size(), ids.size());
  std::map<std::string, double> metrics;
  for (const Result& result : results) {
    Publish(result);
    EXPECT_EQ(result.status, Status::kPass)
        << result.id << ": "
        << (result.witnesses.empty() ? result.reason : result.witnesses[0].text);
    for (const Metric& metric : result.metrics) metrics[metric.name] = metric.value;
  }
  return metrics;
}

class Verbs : public RigTest {
 protected:
  void SetUp() override {
    REQUIRE_CAPABILITY(verbs);
    if (rig().hosts().size() < 2) GTEST_SKIP() << "this rig has fewer than two hosts";
  }
};

class Transfers : public Verbs,
                  public testing::WithParamInterface<std::tuple<ibv_qp_type, uint32_t>> {
 protected:
  const ibv_qp_type service_ = std::get<0>(GetParam());
  const uint32_t mtu_ = std::get<1>(GetParam());
};

TEST_P(Transfers, ArriveIntact) {
  std::vector<uint32_t> sizes = SizesAround(mtu_);
  sizes.push_back(65'537);
  const std::vector<Message> messages = EveryOperation(service_, sizes);
  const TransferReport report = RunTransfer(rig(), {service_, mtu_, kLatePsn}, messages);
  if (report.connection.mtu != mtu_) GTEST_SKIP() << "the ports' MTU is " << report.connection.mtu;
  ExpectDelivered(messages, report);
}

TEST_P(Transfers, PutTheBuildersPacketsOnTheWire) {
  REQUIRE_CAPABILITY(capture);
  const TransferOptions options{
      .service = service_, .mtu = mtu_, .first_psn = kLatePsn, .capture = true};
  const std::vector<Message> messages = EveryOperation(service_, SizesAround(mtu_));
  const TransferReport report = RunTransfer(rig(), options, messages);
  if (report.connection.mtu != mtu_) GTEST_SKIP() << "the ports' MTU is " << report.connection.mtu;
  EXPECT_GE(ExpectSoundPackets(report)["packets"], messages.size());
  EXPECT_THAT(CapturedPackets(report), ContainerEq(BuiltPackets(options, messages, report)));
}

INSTANTIATE_TEST_SUITE_P(Verbs, Transfers,
                         testing::Combine(testing::Values(IBV_QPT_RC, IBV_QPT_UC),
                                          testing::Values(256, 512, 1024, 2048, 4096)),
                         [](const auto& test) {
                           return fmt::format("{}{}",
                                              std::get<0>(test.param) == IBV_QPT_RC ? "Rc" : "Uc",
                                              std::get<1>(test.param));
                         });

TEST_F(Verbs, RdmaCmConnectsQueuePairsThatCarryData) {
  const std::vector<Message> messages = EveryOperation(IBV_QPT_RC, {0, 3, 4097, 1 << 20});
  try {
    ExpectDelivered(messages, RunTransfer(rig(), {.rdma_cm = true}, messages));
  } catch (const std::runtime_error& error) {
    const bool is_infiniband = !rig().hosts()[0].gid_index;
    if (!is_infiniband || std::strstr(error.what(), kNoRdmaAddress) == nullptr) throw;
    GTEST_SKIP() << kNoRdmaAddress << "; rdma_cm needs an IPoIB one";
  }
}

// The same hosts, with the second one's address on another adapter than the one named.
class MisnamedAdapter : public Rig {
 public:
  explicit MisnamedAdapter(Rig& real) : real_(real) {}

  Capabilities capabilities() const override { return real_.capabilities(); }
  std::vector<Host> hosts() override {
    std::vector<Host> hosts = real_.hosts();
    hosts[1].device = "other0";
    return hosts;
  }
  std::unique_ptr<Job> Start(const Host& host, const ProcessSpec& spec) override {
    return real_.Start(host, spec);
  }

 private:
  std::string ProgramOn(const Host& host) override { return real_.Agent(host, "", {}).words[0]; }

  Rig& real_;
};

TEST_F(Verbs, RdmaCmOnAnotherAdapterDoesNotCount) {
  MisnamedAdapter misnamed(rig());
  EXPECT_THAT([&] { RunTransfer(misnamed, {.rdma_cm = true}, {{.size = 1}}); },
              testing::ThrowsMessage<std::runtime_error>(AnyOf(
                  testing::HasSubstr("not other0 port"), testing::HasSubstr(kNoRdmaAddress))));
}

TEST_F(Verbs, IpoibReceivesFromASharedQueue) {
  // Around the copy threshold, the head's 4,084 bytes, each 4,096-byte page, and the end.
  std::vector<Message> messages;
  for (const uint32_t size :
       {65'524, 1, 255, 256, 4084, 4085, 8180, 8181, 65'523, 60, 30'000, 65'524}) {
    messages.push_back({.size = size});
  }
  const TransferReport report = RunTransfer(rig(), {.mtu = 2048, .ipoib_ring = 3}, messages);
  ExpectDelivered(messages, report);
  EXPECT_EQ(report.ipoib.copied, 3);
  EXPECT_EQ(report.ipoib.fragments, 15 + 1 + 1 + 2 + 15 + 7 + 15);
  EXPECT_EQ(report.ipoib.posts, 3 + messages.size());
  EXPECT_EQ(report.ipoib.leaked_bytes, 0);
}

TEST_F(Verbs, IpoibDropsAnOversizePacketAndKeepsItsRing) {
  const TransferReport report =
      RunTransfer(rig(), {.ipoib_ring = 2}, {{.size = 5000}, {.size = 65'525}});
  ASSERT_EQ(report.receives.size(), 2);
  EXPECT_EQ(report.receives[0], ExpectedReceives({{.size = 5000}})[0]);
  EXPECT_NE(report.receives[1].status, IBV_WC_SUCCESS);
  EXPECT_EQ(report.ipoib.dropped, 1);
  EXPECT_EQ(report.ipoib.posts, 2 + 2);
  EXPECT_EQ(report.ipoib.leaked_bytes, 0);
}

// Each is four packets at an MTU of 256.
std::vector<Message> Messages(size_t count, ibv_wr_opcode opcode) {
  return std::vector(
      count, Message{.opcode = opcode, .size = 1001, .requester_parts = 3, .responder_parts = 2});
}

struct Loss {
  const char* name;
  ibv_wr_opcode opcode;
  size_t before_host;  // 0 is the requester.
  uint32_t packet;     // From 0 to 11.
  bool draws_a_nak;    // Else the requester has to notice.
};
void PrintTo(const Loss& loss, std::ostream* out) { *out << loss.name; }

class Losses : public Verbs {
 protected:
  void SetUp() override {
    REQUIRE_CAPABILITY(drop_packets);
    REQUIRE_CAPABILITY(capture);
    Verbs::SetUp();
  }

  static constexpr uint32_t kFirstPsn = 0xFFFFFA;
  static uint32_t PsnOf(uint32_t packet) { return (kFirstPsn + packet) % (1 << 24); }
};

class RcLosses : public Losses, public testing::WithParamInterface<Loss> {};

TEST_P(RcLosses, AreMadeGood) {
  const Loss& loss = GetParam();
  IngressFilters filters(rig(), rig().hosts()[loss.before_host]);
  filters.DropOnce(PsnOf(loss.packet));
  const std::vector<Message> messages = Messages(3, loss.opcode);
  const TransferReport report =
      RunTransfer(rig(), {.mtu = 256, .first_psn = kFirstPsn, .capture = true}, messages);
  EXPECT_GE(filters.Dropped(), 1);
  ExpectDelivered(messages, report);
  std::map<std::string, double> metrics = ExpectSoundPackets(report);
  EXPECT_GE(metrics["retransmits"], 1);
  EXPECT_EQ(metrics["naks"] > 0, loss.draws_a_nak);
}

INSTANTIATE_TEST_SUITE_P(Verbs, RcLosses,
                         testing::Values(Loss{"FirstOfASend", IBV_WR_SEND, 1, 0, true},
                                         Loss{"MiddleOfAWrite", IBV_WR_RDMA_WRITE, 1, 6, true},
                                         Loss{"VeryLastPacket", IBV_WR_SEND_WITH_IMM, 1, 11, false},
                                         Loss{"LastAck", IBV_WR_SEND, 0, 11, false},
                                         Loss{"ReadRequest", IBV_WR_RDMA_READ, 1, 4, true},
                                         Loss{"ReadResponse", IBV_WR_RDMA_READ, 0, 5, false}),
                         testing::PrintToStringParamName());

TEST_F(Losses, UcDropsTheDamagedMessageAndCarriesOn) {
  IngressFilters filters(rig(), rig().hosts()[1]);
  filters.DropOnce(PsnOf(6));
  const std::vector<Message> messages = Messages(4, IBV_WR_SEND_WITH_IMM);
  const TransferReport report = RunTransfer(
      rig(), {.service = IBV_QPT_UC, .mtu = 256, .first_psn = kFirstPsn, .lossy = true}, messages);
  const std::vector<Arrival> sent = ExpectedReceives(messages);
  EXPECT_EQ(filters.Dropped(), 1);
  EXPECT_THAT(report.completions, Each(IBV_WC_SUCCESS));
  // UC promises no delivery, and Soft-RoCE in Linux 6.1 drops the next message too.
  EXPECT_THAT(report.receives,
              AnyOf(ElementsAre(sent[0], sent[2], sent[3]), ElementsAre(sent[0], sent[3])));
  RecordProperty("uc_messages_lost_to_one_packet",
                 std::to_string(sent.size() - report.receives.size()));
}

}  // namespace
}  // namespace ibverify::verbs
