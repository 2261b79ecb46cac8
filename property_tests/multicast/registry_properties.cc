// The group registry against a model that knows MGIDs only as text.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <rapidcheck/state.h>

#include <algorithm>

#include "src/multicast/group_registry.h"

namespace ibverify {
namespace {

constexpr unsigned kMlids = 6;

rc::Gen<std::string> AnyMgid() {
  return rc::gen::element<std::string>(
      // One class.
      "ff12:601b:ffff:0000:0000:0001:ff00:0001", "ff12:601b:ffff:0000:0000:0001:ff00:0002",
      "ff12:601b:ffff:0000:0000:0001:ffab:cdef",
      // Another P_Key, and another scope.
      "ff12:601b:8001:0000:0000:0001:ff00:0001", "ff12:601b:8001:0000:0000:0001:ff00:0002",
      "ff15:601b:ffff:0000:0000:0001:ff00:0001",
      // Near misses.
      "ff12:601b:ffff:0000:0000:0003:ff00:0001", "ff12:601b:ffff:0000:0000:0009:ff00:0001",
      "ff12:601b:ffff:0000:0000:0001:fe00:0001", "ff12:601b:ffff:0000:0001:0001:ff00:0001",
      "ff32:601b:ffff:0000:0000:0001:ff00:0001", "ff12:401b:ffff:0000:0000:0001:ff00:0001");
}

bool Share(const std::string& a, const std::string& b) {
  const bool solicited = a.starts_with("ff1") && a.substr(4, 6) == ":601b:" &&
                         a.substr(14, 18) == ":0000:0000:0001:ff";
  return solicited && a.substr(0, 32) == b.substr(0, 32);
}

bool IsFull(JoinState state) { return (state & kFullMember) || (state & kSendOnlyFullMember); }

struct Model {
  struct Entry {
    unsigned mlid;
    std::map<PortId, JoinState> members;
  };

  std::optional<unsigned> Choose(const std::string& mgid, std::optional<unsigned> wanted) const {
    std::set<unsigned> used;
    std::set<unsigned> shared;
    for (const auto& [other, entry] : groups) {
      used.insert(entry.mlid);
      if (Share(mgid, other)) shared.insert(entry.mlid);
    }
    if (wanted && *wanted < kMlids && !used.contains(*wanted)) return wanted;
    if (!shared.empty()) return *shared.begin();
    for (unsigned mlid = 0; mlid < kMlids; ++mlid) {
      if (!used.contains(mlid)) return mlid;
    }
    return std::nullopt;
  }

  std::map<std::string, Entry> groups;
};

using Tally = std::map<std::tuple<Mlid, PortId, JoinState>, int>;

struct Registry {
  void Expect(const Model& model) {
    Membership expected;
    Tally memberships;
    std::set<unsigned> used;
    for (const auto& [mgid, entry] : model.groups) {
      Group group{.mgid = *ParseGid(mgid), .mlid = MlidAt(entry.mlid), .sl = 0};
      for (const auto& [port, state] : entry.members) {
        group.members.push_back({port, state});
        ++memberships[{group.mlid, port, state}];
      }
      expected.groups.push_back(group);
      used.insert(entry.mlid);
    }
    expected.Sort();
    std::erase_if(observed, [](const auto& entry) { return entry.second == 0; });
    const bool same_groups = registry.membership() == expected;
    const bool observer_agrees = observed == memberships;
    RC_ASSERT(same_groups);
    RC_ASSERT(observer_agrees);
    RC_ASSERT(registry.free_mlids() == kMlids - used.size());
  }

  Tally observed;
  GroupRegistry registry{{.mlid_count = kMlids},
                         [this](Mlid mlid, const Member& member, int change) {
                           observed[{mlid, member.port, member.state}] += change;
                         }};
};

using Command = rc::state::Command<Model, Registry>;

struct Join : Command {
  std::string mgid = *AnyMgid();
  PortId port = *rc::gen::element(0, 1, 2);
  JoinState state = *rc::gen::element(kFullMember, kFullMember, kFullMember, kSendOnlyFullMember,
                                      kNonMember, kSendOnlyNonMember);
  std::optional<unsigned> wanted = *rc::gen::element<std::optional<unsigned>>(
      std::nullopt, std::nullopt, std::nullopt, 3U, kMlids);

  JoinStatus Status(const Model& model) const {
    if (model.groups.contains(mgid)) return JoinStatus::kJoined;
    if (!IsFull(state)) return JoinStatus::kNoSuchGroup;
    return model.Choose(mgid, wanted) ? JoinStatus::kJoined : JoinStatus::kNoFreeMlid;
  }
  void apply(Model& model) const override {
    if (Status(model) != JoinStatus::kJoined) return;
    if (!model.groups.contains(mgid)) model.groups.insert({mgid, {*model.Choose(mgid, wanted)}});
    model.groups[mgid].members[port] |= state;
  }
  void run(const Model& model, Registry& sut) const override {
    JoinRequest request{.mgid = *ParseGid(mgid), .port = port, .state = state};
    if (wanted) request.wanted_mlid = MlidAt(*wanted);
    const bool expected_status = sut.registry.Join(request) == Status(model);
    RC_ASSERT(expected_status);
    sut.Expect(nextState(model));
  }
  void show(std::ostream& out) const override {
    out << fmt::format("port {} joins {} in state {}", port, mgid, state);
    if (wanted) out << fmt::format(", asking for {}", MlidAt(*wanted));
  }
};

struct Leave : Command {
  explicit Leave(const Model& model)
      : mgid((*rc::gen::elementOf(model.groups)).first),
        port((*rc::gen::elementOf(model.groups.at(mgid).members)).first) {}

  void checkPreconditions(const Model& model) const override {
    RC_PRE(model.groups.contains(mgid) && model.groups.at(mgid).members.contains(port));
  }
  void apply(Model& model) const override {
    auto& members = model.groups[mgid].members;
    members.erase(port);
    if (std::ranges::none_of(members, [](auto member) { return IsFull(member.second); })) {
      model.groups.erase(mgid);
    }
  }
  void run(const Model& model, Registry& sut) const override {
    RC_ASSERT(sut.registry.Leave(*ParseGid(mgid), port));
    RC_ASSERT_FALSE(sut.registry.Leave(*ParseGid(mgid), port));
    sut.Expect(nextState(model));
  }
  void show(std::ostream& out) const override { out << "port " << port << " leaves " << mgid; }

  std::string mgid;
  PortId port;
};

RC_GTEST_PROP(GroupRegistry, NeitherLeaksNorWronglySharesMlids, ()) {
  Registry sut;
  rc::state::check(Model(), sut, rc::state::gen::execOneOfWithArgs<Join, Join, Leave>());
}

}  // namespace
}  // namespace ibverify
