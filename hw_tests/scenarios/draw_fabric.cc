#include "hw_tests/scenarios/draw_fabric.h"

#include <algorithm>
#include <numeric>

#include "src/fabric/generate/random.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/topology_builder.h"

namespace ibverify::scenarios {
namespace {

constexpr unsigned kMostPorts = 64;

// Nodes and cables, before they get GUIDs and port numbers.
class Sketch {
 public:
  Sketch() = default;
  explicit Sketch(const Topology& topology) {
    for (const Node& node : topology.nodes()) Add(node.description, node.type);
    for (PortId id = 0; id < topology.ports().size(); ++id) {
      const Port& port = topology.port(id);
      if (port.cabled() && id < port.peer) Connect(port.node, topology.Neighbour(id));
    }
  }

  size_t Add(std::string name, NodeType type) {
    nodes_.push_back({std::move(name), type});
    return nodes_.size() - 1;
  }
  size_t AddHost(size_t on, std::string_view kind = "H") {
    const size_t host = Add(fmt::format("{}{}", kind, nodes_.size()), NodeType::kCa);
    Connect(host, on);
    return host;
  }
  void Connect(size_t a, size_t b) { cables_.emplace_back(a, b); }

  std::vector<size_t> Named(std::string_view prefix) const {
    std::vector<size_t> found;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].name.starts_with(prefix)) found.push_back(i);
    }
    return found;
  }

  void AddChain(size_t from) {
    std::vector<size_t>& chain = chains_.emplace_back();
    for (unsigned left = Draw(2, 3); left > 0; --left) {
      chain.push_back(Add(fmt::format("C{}", nodes_.size()), NodeType::kSwitch));
      Connect(chain.back(), from);
      from = chain.back();
      if (chain.size() == 1 ? !OneIn(4) : OneIn(3)) AddHost(from);
    }
  }

  DrawnFabric Build(const std::vector<size_t>& roots) const {
    Random random(Draw(0, UINT32_MAX));
    std::vector<std::vector<PortFacts>> free_ports = DrawPorts(random);
    DrawnFabric fabric;
    const auto guid_of = [&](size_t node) { return free_ports[node][0].node.guid; };
    for (const size_t root : roots) fabric.roots.push_back(guid_of(root));
    for (const std::vector<size_t>& chain : chains_) {
      std::ranges::transform(chain, std::back_inserter(fabric.chains.emplace_back()), guid_of);
    }
    const std::vector<Speed> speeds{Speed::kSdr, Speed::kQdr, Speed::kFdr, Speed::kEdr};
    const Speed usual = AnyOf(speeds);
    const bool mixed = OneIn(3);
    TopologyBuilder builder;
    for (const auto& [a, b] : cables_) {
      const LinkRate rate{4, mixed && OneIn(4) ? AnyOf(speeds) : usual};
      const auto take_port = [&](size_t node) {
        PortFacts port = free_ports[node].back();
        free_ports[node].pop_back();
        port.rate = rate;
        if (nodes_[node].name.starts_with("IO")) fabric.io_ports.push_back(port.guid);
        return port;
      };
      const PortFacts first = take_port(a);
      builder.AddCable(first, take_port(b));
    }
    fabric.topology = builder.Build();
    return fabric;
  }

 private:
  struct Box {
    std::string name;
    NodeType type;
  };

  // For each node, its ports in the order in which they get cables.
  std::vector<std::vector<PortFacts>> DrawPorts(Random& random) const {
    std::vector<unsigned> cables(nodes_.size());
    for (const auto& [a, b] : cables_) ++cables[a], ++cables[b];
    std::vector<uint64_t> order(nodes_.size());
    std::iota(order.begin(), order.end(), 0);
    order = random.Shuffled(std::move(order));
    // Every port costs the SM a MAD in each sweep, so few switches are large.
    const bool has_large_switches = OneIn(3);
    std::vector<std::vector<PortFacts>> ports(nodes_.size());
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const bool is_switch = nodes_[i].type == NodeType::kSwitch;
      unsigned count = is_switch ? cables[i] + Draw(0, 1) : std::max(cables[i], Draw(1, 2));
      if (is_switch && has_large_switches && OneIn(3)) {
        count = std::max(count, AnyOf<unsigned>({15, 16, 17, 24, 32, 36, 40, 48, kMostPorts}));
      }
      // OpenSM sorts some lists by GUIDs in network byte order, so both ends of a GUID vary.
      const uint64_t guid =
          0x0002'C903'0000'0000 | random.Below(256) << 24 | order[i] << 8 | random.Below(16) << 4;
      for (unsigned number = 1; number <= count; ++number) {
        ports[i].push_back(
            {.node = {Guid{guid}, nodes_[i].type, nodes_[i].name, static_cast<PortNum>(count)},
             .number = static_cast<PortNum>(number),
             .guid = Guid{is_switch ? guid : guid + number}});
      }
      ports[i] = random.Shuffled(std::move(ports[i]));
    }
    return ports;
  }

  std::vector<Box> nodes_;
  std::vector<std::pair<size_t, size_t>> cables_;
  std::vector<std::vector<size_t>> chains_;
};

PgftShape DrawTreeShape(Shape shape) {
  if (shape == Shape::kFullThreeLevelTree) {
    const unsigned hosts = Draw(2, 3);
    const unsigned leaves = Draw(2, 3);
    return {.down = {hosts, leaves, OneIn(4) ? 3U : 2U}, .up = {1, hosts, leaves}};
  }
  if (OneIn(3)) {
    return {.down = {Draw(1, 2), 2, Draw(2, 3)}, .up = {1, 2, Draw(1, 2)}};
  }
  return {
      .down = {Draw(1, 4), Draw(2, 4)}, .up = {1, Draw(1, 4)}, .parallel = {1, OneIn(4) ? 2U : 1U}};
}

DrawnFabric DrawTree(Shape shape) {
  const PgftShape levels = DrawTreeShape(shape);
  Sketch sketch(Pgft(levels));
  const std::vector<size_t> leaves = sketch.Named("L1_");
  const std::vector<size_t> roots = sketch.Named(fmt::format("L{}_", levels.down.size()));
  if (shape == Shape::kTreeWithExtras) {
    for (unsigned left = Draw(0, 2); left > 0; --left) {
      const size_t host = sketch.AddHost(AnyOf(leaves));
      if (!OneIn(4)) sketch.Connect(host, AnyOf(leaves));
    }
    for (unsigned left = Draw(0, 2); left > 0; --left) {
      const size_t host = sketch.AddHost(AnyOf(roots), "IO");
      if (OneIn(3)) sketch.Connect(host, AnyOf(roots));
    }
  }
  if (shape == Shape::kTreeWithChains || (shape == Shape::kTreeWithExtras && OneIn(4))) {
    sketch.AddChain(AnyOf(OneIn(4) ? leaves : roots));
  }
  return sketch.Build(roots);
}

}  // namespace

DrawnFabric DrawFabric(Shape shape) {
  Sketch sketch;
  if (shape == Shape::kBackToBack) {
    sketch.AddHost(sketch.Add("H0", NodeType::kCa));
  } else if (shape == Shape::kOneSwitch) {
    const size_t only = sketch.Add("S0", NodeType::kSwitch);
    for (unsigned left = Draw(2, 20); left > 0; --left) sketch.AddHost(only);
    if (DrawFlag()) sketch.Connect(sketch.AddHost(only), only);
  } else if (shape == Shape::kMesh) {
    sketch = Sketch(OneIn(3) ? Torus({3, 3}) : Ring(Draw(3, 6), Draw(1, 2)));
    const std::vector<size_t> switches = sketch.Named("S");
    for (unsigned left = Draw(0, 2); left > 0; --left) {
      const size_t a = AnyOf(switches);
      if (const size_t b = AnyOf(switches); a != b) sketch.Connect(a, b);
    }
  } else {
    return DrawTree(shape);
  }
  return sketch.Build({});
}

}  // namespace ibverify::scenarios
