// Each tuned operation against its plain twin, in value and in every gradient, on seeded random shapes.
#include <cmath>

#include "ops/adam.hpp"
#include "ops/attention.hpp"
#include "ops/cpu/matrix.hpp"
#include "ops/dropout.hpp"
#include "ops/edges.hpp"
#include "ops/gru.hpp"
#include "ops/projection.hpp"
#include "ops/rows.hpp"
#include "ops/tree_attention.hpp"
#include "tests/runtime.hpp"

namespace polymath {
namespace {

int64_t most_keys(const Blocks& blocks) {
  int32_t most = 0;
  for (const Block& block : blocks) most = std::max(most, block.keys.size());
  return most;
}

/// Draws the same operands for both sides of a comparison.
class Operands {
 public:
  explicit Operands(uint64_t seed) : random_(seed) {}

  int64_t size(int64_t most) { return 1 + random_.below(most); }

  Tensor noise(at::IntArrayRef shape) {
    const Tensor host = at::empty(shape);
    std::generate_n(ops::floats(host), host.numel(), [&] { return random_.normal(); });
    return host.to(ops::runtime().device);
  }

  Tensor input(at::IntArrayRef shape) { return inputs_.emplace_back(noise(shape).requires_grad_()); }

  Parameter& parameter(std::vector<int64_t> shape) {
    ParameterSet& set = sets_.emplace_back();
    Parameter& parameter = set.add("parameter", std::move(shape), {Initializer::kNormal, 0.3});
    set.allocate();
    set.initialize(random_.bits());
    return parameter;
  }

  Ids ids(int64_t count, int64_t limit) {
    std::vector<int64_t> values(count);
    for (int64_t& value : values) value = random_.below(limit);
    return Ids(values);
  }

  std::vector<Span> spans(int64_t count, int64_t longest) {
    std::vector<Span> all;
    for (int32_t end = 0; std::ssize(all) < count; end = all.back().end)
      all.push_back({end, end + static_cast<int32_t>(size(longest))});
    return all;
  }

  Blocks blocks() {
    const int64_t count = size(4);
    const auto queries = spans(count, size(2) == 1 ? 1 : 15);
    const auto keys = spans(count, 40);
    Blocks all;
    for (int64_t index = 0; index < count; ++index) all.push_back({queries[index], keys[index]});
    return all;
  }

  /// The output, then every gradient of a random weighting of it.
  std::vector<Tensor> results(const Tensor& output) {
    (output.clamp_min(kMasked / 2) * noise(output.sizes())).sum().backward();
    std::vector<Tensor> all = {output.detach()};
    for (const Tensor& input : inputs_) all.push_back(input.grad());
    for (const ParameterSet& set : sets_) {
      for (const Parameter& parameter : set.all()) all.push_back(parameter.gradient());
    }
    return all;
  }

 private:
  Random random_;
  std::vector<Tensor> inputs_;
  std::deque<ParameterSet> sets_;
};

void expect_twins_agree(const std::function<Tensor(Operands&)>& compute) {
  const auto run = [&](const ops::Runtime& runtime, uint64_t seed) {
    const UsingRuntime scope(runtime);
    Operands operands(seed);
    return operands.results(compute(operands));
  };
  for (uint64_t seed = 0; seed < 25; ++seed) {
    const std::vector<Tensor> tuned = run(runtime_under_test(), seed);
    const std::vector<Tensor> plain = run({.tuned = false}, seed);
    for (size_t index = 0; index < plain.size(); ++index)
      ASSERT_TRUE(agrees(tuned[index], plain[index])) << "seed " << seed << ", result " << index;
  }
}

TEST(Twins, LinearUsedAtSeveralTimeSteps) {
  expect_twins_agree([](Operands& x) {
    const int64_t width = x.size(40);
    Parameter& weight = x.parameter({width, width});
    Parameter* bias = x.size(2) == 1 ? &x.parameter({width}) : nullptr;
    Tensor rows = x.input({x.size(20) - 1, width});
    for (int64_t steps = x.size(3); steps > 0; --steps) rows = ops::linear(rows, weight, bias).tanh();
    return rows;
  });
}

TEST(Twins, Embed) {
  expect_twins_agree([](Operands& x) {
    const int64_t bag = x.size(4);
    Parameter& table = x.parameter({9, x.size(40)});
    return ops::embed(table, x.ids(bag * x.size(20), 9), bag);
  });
}

TEST(Twins, TakeAndAddRows) {
  expect_twins_agree([](Operands& x) {
    const Tensor matrix = x.input({7, x.size(40)});
    const Tensor taken = ops::take_rows(matrix, x.ids(12, 7));
    return ops::add_rows(matrix, x.ids(12, 7), taken.square());
  });
}

TEST(Twins, NormGateAndLoss) {
  expect_twins_agree([](Operands& x) {
    const int64_t rows = x.size(9), width = 2 + x.size(40);
    const Tensor gated = ops::swiglu(x.input({rows, 2 * width})).rows;
    return ops::log_softmax_at(ops::rms_norm(gated, {.trained = &x.parameter({width})}, 1e-2F).rows,
                               x.ids(rows, width));
  });
}

TEST(Twins, ProjectionTrainedOrAdapted) {
  std::deque<ops::Projection> kept;
  expect_twins_agree([&](Operands& x) {
    const int64_t rows = x.size(2) == 1 ? 1 : x.size(70), inputs = x.size(70), rank = x.size(4);
    const std::vector<int64_t> parts = {x.size(70), x.size(3)};
    const int64_t outputs = parts[0] + parts[1];
    if (x.size(3) == 1) {
      kept.emplace_back(ops::Weights{&x.parameter({outputs, inputs})}, ops::Weights{&x.parameter({outputs})});
    } else {
      const Tensor matrix = x.noise({outputs, inputs}).cpu();
      kept.emplace_back(
          ops::Weights{.frozen = x.size(2) == 1 ? matrix : matrix.to(at::kBFloat16)}, ops::Weights(),
          ops::LowRank{&x.parameter({2 * rank, inputs}), &x.parameter({outputs, rank}), parts, 2});
    }
    const Tensor input = x.input({rows, 2 * inputs});
    return kept.back()(ops::swiglu(input), x.size(2) == 1 ? x.input({rows, outputs}) : Tensor());
  });
}

TEST(Twins, RotationAndAttentionInAForest) {
  expect_twins_agree([](Operands& x) {
    const int64_t tokens = x.size(200), key_heads = x.size(3), pairs = x.size(9);
    const ops::Heads heads{key_heads * x.size(3), key_heads, 2 * pairs};
    std::vector<int64_t> parents, queries;
    for (int64_t token = 0; token < tokens; ++token) {
      parents.push_back(x.size(30) == 1 ? x.size(token + 1) - 2 : token - 1);
      if (token == 0 || x.size(5) > 1) queries.push_back(token);
    }
    const Tensor angles = x.noise({tokens, pairs});
    const Tensor rows = x.input({tokens, (heads.queries + 2 * key_heads) * heads.width}) * 1;
    return ops::attend_in_tree(ops::rotate(rows, heads.queries + key_heads, {angles.cos(), angles.sin()}), {},
                               heads, std::make_shared<const ops::AttentionPlan>(parents, 0, queries));
  });
}

TEST(Twins, OutputLayerAndLoss) {
  expect_twins_agree([](Operands& x) {
    const int64_t words = x.size(300);
    const Tensor rows = x.input({x.size(20) - 1, x.size(40)});
    Parameter& weight = x.parameter({words, rows.size(1)});
    Parameter* bias = x.size(2) == 1 ? &x.parameter({words}) : nullptr;
    return ops::target_log_probabilities(rows * 3, weight, bias, x.ids(rows.size(0), words));
  });
}

TEST(Twins, Dropout) {
  expect_twins_agree([](Operands& x) {
    const Tensor rows = x.input({x.size(20), x.size(70)});
    const Ids keys = x.ids(rows.size(0), int64_t{1} << 32);
    return ops::dropout(rows, keys, Dropout(0.3, x.size(1000)).at("site"));
  });
}

TEST(Twins, GruStep) {
  expect_twins_agree([](Operands& x) {
    const Tensor state = x.input({x.size(9), x.size(40)});
    const Tensor from_input = x.input({state.size(0), 3 * state.size(1)});
    return ops::gru_step(from_input * 4, x.input(from_input.sizes()), state);
  });
}

TEST(Twins, GruOverSequences) {
  expect_twins_agree([](Operands& x) {
    const auto spans = x.spans(x.size(15), 9);
    const Tensor first = x.input({std::ssize(spans), x.size(40)});
    Parameter& weight = x.parameter({3 * first.size(1), first.size(1)});
    Parameter& bias = x.parameter({3 * first.size(1)});
    const Timeline timeline(spans, x.size(2) == 1 ? Timeline::kForward : Timeline::kBackward);
    return ops::gru(x.input({spans.back().end, 3 * first.size(1)}), first, weight, bias, timeline);
  });
}

TEST(Twins, Attention) {
  expect_twins_agree([](Operands& x) {
    const Blocks blocks = x.blocks();
    const int64_t heads = x.size(3);
    const Tensor queries = x.input({blocks.back().queries.end, heads * x.size(40)});
    const std::vector<Tensor> halves = x.input({blocks.back().keys.end, 2 * queries.size(1)}).chunk(2, 1);
    const Tensor& values = halves[x.size(2) - 1];
    return ops::attend(queries, halves[0], values, blocks,
                       {heads, 0.4F, x.size(2) == 1 ? Dropout(0.3, 5) : Dropout(),
                        x.ids(queries.size(0), int64_t{1} << 32)});
  });
}

TEST(Twins, BlockScores) {
  expect_twins_agree([](Operands& x) {
    const Blocks blocks = x.blocks();
    const Tensor queries = x.input({blocks.back().queries.end, x.size(40)});
    const Tensor keys = x.input({blocks.back().keys.end, queries.size(1)});
    return ops::block_scores(queries, keys, blocks, most_keys(blocks) + x.size(3) - 1);
  });
}

TEST(Twins, BlockMix) {
  expect_twins_agree([](Operands& x) {
    const Blocks blocks = x.blocks();
    const Tensor weights = x.input({blocks.back().queries.end, most_keys(blocks) + x.size(3) - 1});
    return ops::block_mix(weights, x.input({blocks.back().keys.end, x.size(40)}), blocks);
  });
}

TEST(Twins, SumFlagged) {
  expect_twins_agree([](Operands& x) {
    const Tensor weights = x.input({x.size(20), x.size(14)});
    return ops::sum_flagged(weights, x.ids(weights.size(0) * x.size(30), int64_t{1} << weights.size(1)));
  });
}

TEST(Twins, AttentionAlongEdges) {
  expect_twins_agree([](Operands& x) {
    const Ids ends = x.ids(2 * x.size(60), 20);
    std::vector<Edge> list;
    for (int64_t end = 0; end < ends.size(); end += 2)
      list.push_back({static_cast<int32_t>(ends[end]), static_cast<int32_t>(ends[end + 1])});
    const EdgeList edges(list, 20);
    const bool paper = x.size(2) == 1;
    const int64_t heads = paper ? 8 : x.size(4);
    const Tensor messages = x.input({edges.nodes.rows().size(), heads * (paper ? 16 : x.size(9))});
    return ops::attend_along_edges(messages, x.input({messages.size(0), 2 * heads}) * 3, edges);
  });
}

TEST(Twins, AdamAndGradientNorm) {
  const auto run = [](const ops::Runtime& runtime) {
    const UsingRuntime scope(runtime);
    Operands x(1);
    const auto buffer = [&] { return x.noise({40'000}); };
    const ops::AdamBuffers buffers{buffer(), buffer(), buffer(), buffer().square() + 0.1, buffer()};
    const Tensor norm = at::zeros({}) + ops::sum_of_squares(buffers.gradients);
    ops::adam(buffers, {0.5F, 0.1F, 1.2F, 0.99F, 0.3F});
    return std::vector{norm,          buffers.weights, buffers.gradients,
                       buffers.means, buffers.squares, buffers.average};
  };
  const std::vector<Tensor> tuned = run(runtime_under_test());
  const std::vector<Tensor> plain = run({.tuned = false});
  for (size_t index = 0; index < plain.size(); ++index)
    EXPECT_TRUE(agrees(tuned[index], plain[index])) << index;
}

TEST(Product, AgreesWithBlasForAnyShapeAndLayout) {
  Operands x(1);
  const auto matrix = [&](int64_t rows, int64_t columns) {
    return x.size(2) == 1 ? x.noise({rows, columns}) : x.noise({columns, rows}).t();
  };
  for (int round = 0; round < 400; ++round) {
    std::array<int64_t, 3> sizes{};
    for (int64_t& size : sizes) size = x.size(x.size(4) == 1 ? 3 : 120);
    if (round % 8 == 0) sizes[round / 8 % 3] = 1000 + x.size(1000);
    const auto [rows, depth, columns] = sizes;
    const Tensor left = matrix(rows, depth);
    const Tensor right = matrix(depth, columns);
    const Tensor out = matrix(rows, columns);
    const Tensor expected = out + left.mm(right);
    ops::cpu::add_matmul({ops::floats(left), left.stride(0), left.stride(1)},
                         {ops::floats(right), right.stride(0), right.stride(1)}, {rows, depth, columns},
                         {ops::floats(out), out.stride(0), out.stride(1)});
    ASSERT_TRUE(agrees(out, expected)) << rows << " by " << depth << " by " << columns;
  }
}

TEST(Dropout, KeepsTheRightShareAndDiffersBySite) {
  std::vector<int64_t> keys(500);
  for (int64_t row = 0; row < std::ssize(keys); ++row) keys[row] = Dropout::row_key(row / 20, row % 20);
  const auto kept = [&](const Dropout& site) {
    return (ops::dropout(ops::zeros({500, 200}) + 1, Ids(keys), site) > 0).to(at::kFloat);
  };
  const Dropout step(0.25, 1);
  const Tensor mask = kept(step.at("a"));
  EXPECT_NEAR(mask.mean().item<double>(), 0.75, 0.01);
  EXPECT_NEAR((mask * kept(step.at("b"))).mean().item<double>(), 0.75 * 0.75, 0.01);
  EXPECT_NEAR((mask * mask.roll(1, 0)).mean().item<double>(), 0.75 * 0.75, 0.01);
  EXPECT_NEAR((mask * mask.roll(1, 1)).mean().item<double>(), 0.75 * 0.75, 0.01);
}

TEST(VectorMath, ExponentialIsAccurateAndKeepsNan) {
  for (int step = -8600; step < 8600; step += 7) {
    const float x = static_cast<float>(step) / 100;
    ASSERT_NEAR(ops::exponential(x) / std::exp(static_cast<double>(x)), 1, 2e-7) << x;
  }
  EXPECT_EQ(ops::exponential(kMasked), 0);
  EXPECT_TRUE(std::isnan(ops::exponential(NAN)));
}

TEST(Parameter, SettlesOnceAfterItsLastUse) {
  ParameterSet parameters;
  Parameter& early = parameters.add("early", {3, 3}, {Initializer::kNormal, 1});
  Parameter& late = parameters.add("late", {3, 3}, {Initializer::kNormal, 1});
  parameters.allocate();
  parameters.initialize(1);
  const Tensor output = ops::linear(ops::linear(ops::linear(ops::zeros({2, 3}) + 1, early), late), late);
  std::vector<Tensor> seen;
  parameters.backward(output.sum(), [&] {
    EXPECT_EQ(early.gradient_ready(), !seen.empty());
    seen.push_back(late.gradient().clone());
  });
  ASSERT_EQ(seen.size(), 2U);
  EXPECT_TRUE(seen.front().equal(late.gradient()));
}

}  // namespace
}  // namespace polymath
