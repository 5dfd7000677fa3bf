// The three products of a block-sparse layer. Each test goes through the cross product of a few
// choices, and draws the others from a seed.
#include <algorithm>
#include <functional>
#include <random>
#include <tuple>

#include "harness/layer.hpp"
#include "support/catch.hpp"

namespace conformance::layer {
namespace {

constexpr int32_t kSides[] = {8, 16, 32, 64, 128};

class Draw {
 public:
  explicit Draw(uint64_t seed) : random_(seed) {}

  template <class Choice>
  Choice among(std::initializer_list<Choice> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  bool one_in(uint64_t count) { return random_() % count == 0; }

  // In 16 bits, and mostly aligned, so that tensor cores can take it.
  Layer layer(int32_t side, bool is_sampled) {
    Layer layer;
    layer.seed = random_() % 1'000'000;
    layer.product = is_sampled
                        ? Product::sampled
                        : among({Product::forward, Product::transposed, Product::dense_times_sparse,
                                 Product::dense_times_transpose});
    layer.type = among<int32_t>({SPLA_TYPE_F16, SPLA_TYPE_BF16});
    layer.block_rows = layer.block_columns = side;
    layer.blocks_by_column = one_in(2);
    const int64_t rows = among({40, 200, 256, 328, 392, 520});
    layer.cover(rows, among({40, 200, 256, 328, 392, 520}));
    layer.percent = among({25, 50, 50, 80});
    layer.order = among({Order::sorted, Order::sorted, Order::unsorted_rows, Order::shuffled});
    layer.width = among({40, 64, 77, 136, 264});
    layer.hint = among({0, 64, 128, 4096});
    if (one_in(2)) layer.flags |= SPLA_OPTION_COLUMN_MAJOR;
    if (one_in(4)) layer.flags |= SPLA_OPTION_FINITE_INPUTS;
    layer.data = one_in(6) ? Data::reals : Data::integers;
    for (Arrangement *operand : {&layer.weights, &layer.x, &layer.y, &layer.out})
      *operand = {one_in(2), layer.width % 8 == 0 && one_in(2) ? Fit::packed : Fit::padded};
    if (one_in(4)) layer.alpha = -1.5;
    if (one_in(is_sampled ? 2 : 5)) layer.beta = among({1.0, 0.75});
    layer.own_workspace = one_in(3);
    return layer;
  }

 private:
  std::mt19937_64 random_;
};

enum class Kinds { multiply, sampled, both };

// `count` layers for each side of a block and each kind; `adjust` gets a layer's number among them.
std::vector<Layer> layers(uint64_t seed, Kinds kinds, int count,
                          const std::function<void(Layer &, int, Draw &)> &adjust) {
  Draw draw(seed);
  std::vector<Layer> result;
  for (int number = 0; number < count; ++number) {
    for (bool is_sampled : {false, true}) {
      if (kinds == (is_sampled ? Kinds::multiply : Kinds::sampled)) continue;
      for (int32_t side : kSides)
        adjust(result.emplace_back(draw.layer(side, is_sampled)), number, draw);
    }
  }
  return result;
}

// The low three bits of `number` choose the three orders that a kernel depends on.
void set_orders(Layer &layer, int number) {
  layer.blocks_by_column = (number & 1) != 0;
  layer.x.by_column = (number & 2) != 0;
  (layer.is_sampled() ? layer.weights : layer.out).by_column = (number & 4) != 0;
}

void set_orders_and_type(Layer &layer, int number, Draw &draw) {
  set_orders(layer, number);
  layer.type = (number & 8) != 0 ? SPLA_TYPE_F16 : SPLA_TYPE_BF16;
  layer.width = draw.among({64, 136, 264});
  // Drawing the product would turn some orders into others, and so leave gaps.
  if (!layer.is_sampled())
    layer.product = (number & 8) != 0 ? Product::forward : Product::transposed;
}

void forbid_merging(Layer &layer) { layer.flags &= ~uint32_t{SPLA_OPTION_FINITE_INPUTS}; }

void cover_features(Layer &layer, int64_t outputs, int64_t inputs) {
  if (layer.sums_columns()) std::swap(outputs, inputs);
  layer.cover(outputs, inputs);
}

TEST_CASE("layer: forward and transposed in each order of blocks, x and out",
          "[layer][layer_orders]") {
  check(layers(1, Kinds::multiply, 16, set_orders_and_type), 7);
}

TEST_CASE("layer: the weight gradient in each order of blocks and factors",
          "[layer][layer_orders]") {
  check(layers(2, Kinds::sampled, 16, set_orders_and_type), 7);
}

TEST_CASE("layer: finite inputs, merged and not", "[layer][layer_orders]") {
  const auto adjust = [](Layer &layer, int number, Draw &draw) {
    set_orders(layer, number);
    layer.flags |= SPLA_OPTION_FINITE_INPUTS;
    layer.percent = draw.among({10, 50, 90});
    if (draw.one_in(4)) {
      layer.order = Order::duplicates;
      layer.data = Data::integers;
    }
  };
  check(layers(3, Kinds::multiply, 8, adjust), 9);
}

TEST_CASE("layer: any width or inner size, whatever the hint", "[layer][layer_operands]") {
  const auto adjust = [](Layer &layer, int number, Draw &) {
    constexpr int64_t widths[] = {1, 8, 17, 77, 256, 520};
    layer.width = layer.is_sampled() && number == 2 ? 0 : widths[number];
  };
  check(layers(4, Kinds::both, 6, adjust), 3);
}

TEST_CASE("layer: odd strides and misaligned addresses", "[layer][layer_operands]") {
  Draw draw(5);
  std::vector<Layer> spoiled;
  for (Fit fit :
       {Fit::odd, Fit::odd_batches, Fit::shifted, Fit::shifted_8, Fit::spread, Fit::reversed}) {
    for (Arrangement Layer::*operand : {&Layer::weights, &Layer::x, &Layer::y, &Layer::out}) {
      for (bool is_sampled : {false, true}) {
        Layer layer = draw.layer(draw.among({16, 32, 64, 128}), is_sampled);
        layer.cover(200, 136);
        (layer.*operand).fit = fit;
        layer.batches = fit == Fit::odd_batches ? 2 : 1;
        layer.y_apart = operand == &Layer::y;
        if (layer.y_apart) layer.beta = 0.75;
        spoiled.push_back(layer);
      }
    }
  }
  check(spoiled, 3);
}

TEST_CASE("layer: batches with shared or separate operands", "[layer][layer_operands]") {
  const auto adjust = [](Layer &layer, int number, Draw &draw) {
    layer.cover(std::min<int64_t>(layer.rows, 328), std::min<int64_t>(layer.columns, 200));
    layer.batches = draw.among({2, 3, 5});
    layer.width = draw.among({40, 64, 136});
    layer.weights.shared = number == 1;
    layer.x.shared = number == 2;
    layer.y.shared = draw.one_in(2);
    layer.y_apart = draw.one_in(3);
    if (draw.one_in(2)) layer.x.fit = Fit::interleaved;
    if (draw.one_in(2)) (layer.is_sampled() ? layer.weights : layer.out).fit = Fit::interleaved;
    if (draw.one_in(4)) layer.flags |= SPLA_OPTION_GATED;
  };
  check(layers(6, Kinds::both, 4, adjust), 3);
}

TEST_CASE("layer: alpha, beta, and y apart from out", "[layer][layer_operands]") {
  const auto adjust = [](Layer &layer, int number, Draw &draw) {
    layer.alpha = number == 0 ? 0 : -1.5;
    layer.beta = number == 1 ? 0 : 0.75;
    layer.y_apart = draw.one_in(2);
    layer.device_scalars = draw.one_in(2);
    if (layer.alpha != 0) return;
    layer.data = Data::non_finite;
    forbid_merging(layer);
  };
  check(layers(7, Kinds::both, 3, adjust), 3);
}

TEST_CASE("layer: gates, with NaN behind the closed ones", "[layer][layer_operands]") {
  const auto adjust = [](Layer &layer, int number, Draw &draw) {
    layer.flags |= SPLA_OPTION_GATED;
    layer.device_scalars = draw.one_in(3);
    if (number == 1) layer.flags |= SPLA_OPTION_FINITE_INPUTS;
    if (number == 0) layer.data = Data::reals;
  };
  check(layers(8, Kinds::both, 2, adjust), 3);
}

TEST_CASE("layer: values that the matrix or the plan holds", "[layer][layer_operands]") {
  const auto adjust = [](Layer &layer, int number, Draw &draw) {
    constexpr Values sources[] = {Values::copied, Values::borrowed, Values::updated, Values::ones};
    layer.values = sources[number];
    if (draw.one_in(2)) layer.flags |= SPLA_OPTION_FINITE_INPUTS;
    if (layer.values == Values::borrowed && draw.one_in(3)) layer.weights.fit = Fit::shifted;
  };
  check(layers(9, Kinds::multiply, 4, adjust), 3);
}

TEST_CASE("layer: sparse, full, empty, skewed and repeated blocks", "[layer][layer_layouts]") {
  const auto adjust = [](Layer &layer, int number, Draw &) {
    constexpr int32_t percents[] = {5, 100, 0, 70, 5, 50};
    layer.percent = percents[number];
    if (number == 0 || number == 3 || number == 4) layer.cover(1160, 1048);
    if (number == 3) layer.pattern = Pattern::gaps;
    if (number == 4) layer.pattern = Pattern::skewed;
    if (number == 5) {
      layer.order = Order::duplicates;
      forbid_merging(layer);
    }
  };
  check(layers(10, Kinds::both, 6, adjust), 3);
}

TEST_CASE("layer: long sums, which wrap a pipeline many times", "[layer][layer_layouts]") {
  const auto adjust = [](Layer &layer, int number, Draw &draw) {
    layer.data = Data::integers;
    layer.percent = number == 0 ? 100 : 40;
    layer.width = layer.is_sampled() ? draw.among({4104, 6001}) : draw.among({40, 72});
    cover_features(layer, 136, layer.is_sampled() ? 72 : 8264);
  };
  check(layers(11, Kinds::both, 2, adjust), 7);
}

TEST_CASE("layer: other shapes of block, and partial edges", "[layer][layer_layouts]") {
  const auto adjust = [](Layer &layer, int number, Draw &draw) {
    if (number == 0) {
      const auto shape = draw.among<std::pair<int32_t, int32_t>>(
          {{24, 24}, {16, 64}, {64, 16}, {256, 256}, {4, 4}, {48, 8}});
      std::tie(layer.block_rows, layer.block_columns) = shape;
      layer.cover(layer.rows, layer.columns);
    } else {
      const int edges = draw.among({1, 2, 3});
      if ((edges & 1) != 0) layer.rows -= draw.among({1, layer.block_rows / 2});
      if ((edges & 2) != 0) layer.columns -= draw.among({3, layer.block_columns / 2});
    }
  };
  check(layers(12, Kinds::both, 2, adjust), 1);
}

TEST_CASE("layer: Inf and NaN do not cross absent blocks", "[layer][layer_layouts]") {
  const auto adjust = [](Layer &layer, int number, Draw &) {
    layer.data = Data::non_finite;
    layer.cover(392, 392);
    layer.percent = number == 0 ? 30 : 85;
    layer.hint = number == 2 ? 64 : 4096;
    forbid_merging(layer);
  };
  check(layers(13, Kinds::multiply, 3, adjust), 2);
}

TEST_CASE("layer: f32 keeps every bit by default", "[layer][layer_precision]") {
  const auto adjust = [](Layer &layer, int number, Draw &) {
    layer.type = SPLA_TYPE_F32;
    layer.data = number == 0 ? Data::long_weights : Data::long_x;
    layer.alpha = 1;
    layer.beta = layer.beta == 0 ? 0 : 1;
  };
  check(layers(14, Kinds::both, 2, adjust), 3);
}

TEST_CASE("layer: TF32 on request", "[layer][layer_precision]") {
  const auto adjust = [](Layer &layer, int number, Draw &) {
    layer.type = SPLA_TYPE_F32;
    layer.flags |= SPLA_OPTION_TF32;
    layer.data = number == 0 ? Data::integers : Data::reals;
  };
  check(layers(15, Kinds::both, 2, adjust), 7);
}

TEST_CASE("layer: each type gives the same bits on every run", "[layer][layer_precision]") {
  const auto adjust = [](Layer &layer, int number, Draw &draw) {
    if (number == 0) layer.type = draw.among<int32_t>({SPLA_TYPE_F32, SPLA_TYPE_F64});
    layer.data = Data::reals;
    layer.use = Use::repeated;
    // Few tiles and long sums tempt a kernel to split each sum.
    layer.width = layer.is_sampled() ? 1032 : 64;
    cover_features(layer, 136, layer.is_sampled() ? 72 : 1032);
  };
  check(layers(16, Kinds::both, 2, adjust), 3);
}

TEST_CASE("layer: a plan takes new values and operands at once", "[layer][layer_reuse]") {
  const auto adjust = [](Layer &layer, int number, Draw &) {
    layer.use = Use::changing;
    layer.cover(200, 256);
    layer.width = 64;
    if (number == 0) layer.flags |= SPLA_OPTION_FINITE_INPUTS;
  };
  check(layers(17, Kinds::both, 2, adjust), 3);
}

TEST_CASE("layer: a CUDA graph replays a product on new contents", "[layer][layer_reuse]") {
  const auto adjust = [](Layer &layer, int number, Draw &draw) {
    layer.use = Use::captured;
    layer.cover(200, 256);
    layer.width = 72;
    layer.device_scalars = draw.one_in(2);
    if (number == 0) layer.flags |= SPLA_OPTION_FINITE_INPUTS;
    if (draw.one_in(3)) layer.flags |= SPLA_OPTION_GATED;
  };
  check(layers(18, Kinds::both, 2, adjust), kNotOnCpu);
}

// With this much work a kernel takes its wider tasks.
TEST_CASE("layer: wide results in each order of x and out", "[layer][many_tiles]") {
  const auto adjust = [](Layer &layer, int number, Draw &draw) {
    set_orders(layer, 2 * number + draw.among({0, 1}));
    layer.product = draw.among({Product::forward, Product::transposed});
    layer.data = Data::integers;
    layer.hint = 4096;
    layer.width = 2056;
    cover_features(layer, 1032, 136);
  };
  check(layers(20, Kinds::multiply, 4, adjust), kNotOnCpu);
}

// 425 tiles of 256 by 256: three for each multiprocessor of an H100, and a few more.
Layer with_many_tiles(int32_t side, bool is_sampled) {
  Layer layer = Draw(19 + side).layer(side, is_sampled);
  layer.data = Data::integers;
  layer.hint = 4096;
  layer.percent = 25;
  layer.beta = 0;
  layer.width = is_sampled ? 72 : 6216;
  cover_features(layer, 4200, is_sampled ? 6216 : 384);
  return layer;
}

TEST_CASE("layer: more tiles than multiprocessors, with small blocks", "[layer][many_tiles]") {
  Layer layer = with_many_tiles(16, false);
  layer.flags |= SPLA_OPTION_FINITE_INPUTS;
  check({layer}, kNotOnCpu);
}

// Their thread blocks go through many tasks of one or two stages, whose lengths differ.
TEST_CASE("layer: many short tasks", "[layer][many_tiles]") {
  std::vector<Layer> short_tasks;
  for (const int32_t side : {8, 32, 64}) {
    Layer &layer = short_tasks.emplace_back(with_many_tiles(side, false));
    layer.pattern = Pattern::gaps;
    layer.flags = 0;
    layer.width = side == 64 ? 64 : 1160;
    layer.batches = side == 64 ? 16 : 2;
    cover_features(layer, 4200, 128);
  }
  check(short_tasks, kNotOnCpu);
}

TEST_CASE("layer: more tiles than multiprocessors, with large blocks", "[layer][many_tiles]") {
  check({with_many_tiles(128, false)}, kNotOnCpu);
}

TEST_CASE("layer: more tiles than multiprocessors, in the weight gradient", "[layer][many_tiles]") {
  check({with_many_tiles(32, true), with_many_tiles(128, true)}, kNotOnCpu);
}

}  // namespace
}  // namespace conformance::layer
