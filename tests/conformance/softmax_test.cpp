// The softmax over stored blocks and its gradient, against a reference in double.
#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "harness/faults.hpp"
#include "harness/heap_watch.hpp"

namespace conformance {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int32_t kRealTypes[] = {SPLA_TYPE_F32, SPLA_TYPE_F64, SPLA_TYPE_F16, SPLA_TYPE_BF16};

struct Layout {
  int32_t height, width;  // of a block
  int32_t block_rows, block_columns;
  bool by_column = false;
  bool cut = false;  // the matrix ends inside its last blocks
};

// Blocks in no order, with a duplicate. The second block row is empty and the last one full.
class Blocks {
 public:
  explicit Blocks(const Layout &layout) : layout_(layout) {
    std::mt19937 random(7);
    std::vector<std::pair<int32_t, int32_t>> blocks{{0, 0}, {0, 0}};
    for (int32_t i = 0; i < layout.block_rows; ++i) {
      for (int32_t j = 0; j < layout.block_columns && i != 1; ++j) {
        if (i == layout.block_rows - 1 || random() % 3 == 0) blocks.emplace_back(i, j);
      }
    }
    std::ranges::shuffle(blocks, random);
    for (const auto &[i, j] : blocks) {
      row_indices_.push_back(i);
      column_indices_.push_back(j);
    }
  }

  int64_t rows() const { return extent(layout_.block_rows, layout_.height); }
  int64_t columns() const { return extent(layout_.block_columns, layout_.width); }
  int64_t entries() const { return std::ssize(row_indices_) * layout_.height * layout_.width; }

  std::pair<int64_t, int64_t> position(int64_t entry) const {
    const int64_t height = layout_.height, width = layout_.width;
    const int64_t block = entry / (height * width), element = entry % (height * width);
    return {
        row_indices_[block] * height + (layout_.by_column ? element % height : element / width),
        column_indices_[block] * width + (layout_.by_column ? element / height : element % width)};
  }

  spla_sparse view(int32_t type) const {
    auto bsr = blank<spla_sparse>();
    bsr.flags = layout_.by_column ? SPLA_SPARSE_BLOCKS_BY_COLUMN : 0;
    bsr.rows = rows();
    bsr.columns = columns();
    bsr.entries = std::ssize(row_indices_);
    bsr.row_indices = row_indices_.data();
    bsr.column_indices = column_indices_.data();
    bsr.type = type;
    bsr.index_type = SPLA_INDEX_32;
    bsr.memory = SPLA_MEMORY_HOST;
    bsr.block_rows = layout_.height;
    bsr.block_columns = layout_.width;
    return bsr;
  }

 private:
  int64_t extent(int64_t blocks, int64_t side) const {
    return blocks * side - (layout_.cut ? (side + 1) / 3 : 0);
  }

  Layout layout_;
  std::vector<int32_t> row_indices_, column_indices_;
};

Plan make_plan(Backend &backend, const spla_sparse &bsr, int32_t kind = SPLA_KIND_SOFTMAX) {
  spla_matrix *matrix = nullptr;
  EXPECT_OK(spla_matrix_from_bsr(backend.context(), &bsr, backend.stream(), &matrix));
  const Matrix owner(matrix);
  auto options = blank<spla_plan_options>();
  options.kind = kind;
  spla_plan *plan = nullptr;
  EXPECT_OK(spla_plan_create(matrix, &options, backend.stream(), &plan));
  return Plan(plan);
}

struct Setting {
  double scale = 0.75;
  bool causal = false, masked = false;
  int64_t batches = 1;
  bool strided = false;  // and all batches share x
  bool in_place = false;
};

// One call with its operands, whose inputs are NaN wherever they must take no part.
struct Call {
  Call(Backend &backend, const Blocks &blocks, int32_t type, const Setting &setting,
       bool is_gradient)
      : backend(backend),
        type(type),
        entries(blocks.entries()),
        is_gradient(is_gradient),
        mask(backend, setting.masked ? make_mask(blocks) : Bytes(), SPLA_MEMORY_DEFAULT, 1),
        members(find_members(blocks, setting.causal)),
        x(make_operand(setting.strided ? -2 : 1, setting.strided ? 1 : setting.batches, 1)),
        gradient(make_operand(setting.strided ? 3 : 1, setting.batches, 2)),
        separate(make_operand(setting.strided ? 2 : 1, setting.batches, 3)),
        out(!setting.in_place ? separate
            : is_gradient     ? gradient
                              : x) {
    operands.flags = setting.causal ? SPLA_SOFTMAX_CAUSAL : 0;
    operands.x = x.view();
    operands.gradient = is_gradient ? gradient.view() : nullptr;
    operands.out = out.view();
    operands.scale = setting.scale;
    operands.mask = mask.data();
  }

  spla_status run(const Plan &plan, const spla_softmax_operands &given) const {
    return (is_gradient ? spla_softmax_gradient : spla_softmax)(plan.get(), &given,
                                                                backend.stream());
  }

  Expected expected() const {
    Expected all{Scalars(entries * out.view()->batches), {}};
    all.tolerances.resize(all.values.size());
    for (int64_t batch = 0; batch < out.view()->batches; ++batch) {
      const Scalars xs = x.batch(batch), gradients = gradient.batch(batch);
      const auto set = [&](int64_t entry, double value, double summed) {
        const Type &traits = describe(type);
        all.values[batch * entries + entry] = value;
        all.tolerances[batch * entries + entry] = traits.epsilon * std::abs(value) +
                                                  32 * describe(traits.sum_type).epsilon * summed +
                                                  (type == SPLA_TYPE_F16 ? 0x1p-24 : 1e-37);
      };
      for (const std::vector<int64_t> &row : members) {
        is_gradient ? set_gradient(row, xs, gradients, set) : set_softmax(row, xs, set);
      }
    }
    return all;
  }

  void check(const Plan &plan) const {
    const Note note(is_gradient ? "gradient" : "softmax");
    const Expected wanted = expected();
    EXPECT_OK(run(plan, operands));
    expect_close(out.read(), wanted);
    EXPECT((&out == &x || x.is_unchanged()) && (&out == &gradient || gradient.is_unchanged()));
  }

  using Set = std::function<void(int64_t entry, double value, double summed)>;

  void set_softmax(std::vector<int64_t> row, const Scalars &xs, const Set &set) const {
    std::erase_if(row, [&](int64_t k) { return xs[k].real() == -kInfinity; });
    const auto power = [&](int64_t k, int64_t of) {
      return operands.scale * (xs[k] - xs[of]).real();
    };
    int64_t top = row.empty() ? 0 : row[0];
    for (const int64_t k : row) top = power(k, top) > 0 ? k : top;
    double sum = 0;
    for (const int64_t k : row) sum += std::exp(power(k, top));
    for (const int64_t k : row) {
      const double value = std::exp(power(k, top)) / sum;
      set(k, value, value * (1 - power(k, top) / 4));
    }
  }

  void set_gradient(const std::vector<int64_t> &row, const Scalars &xs, const Scalars &gradients,
                    const Set &set) const {
    double sum = 0, magnitudes = 0;
    for (const int64_t k : row) {
      sum += xs[k].real() * gradients[k].real();
      magnitudes += std::abs(xs[k].real() * gradients[k].real());
    }
    for (const int64_t k : row) {
      const double factor = operands.scale * xs[k].real();
      set(k, factor * (gradients[k].real() - sum), std::abs(factor) * magnitudes);
    }
  }

  // It hides a quarter of the entries, and all of the first row.
  static Bytes make_mask(const Blocks &blocks) {
    std::mt19937 random(11);
    Bytes mask((blocks.entries() + 7) / 8);
    for (int64_t k = 0; k < blocks.entries(); ++k) {
      if (random() % 4 != 0 && blocks.position(k).first != 0) mask[k / 8] |= 1U << (k % 8);
    }
    return mask;
  }

  std::vector<std::vector<int64_t>> find_members(const Blocks &blocks, bool causal) const {
    std::vector<std::vector<int64_t>> rows(blocks.rows());
    const Bytes &bits = mask.written();
    for (int64_t k = 0; k < entries; ++k) {
      const auto [row, column] = blocks.position(k);
      if (row >= blocks.rows() || column >= blocks.columns() || (causal && column > row)) continue;
      if (bits.empty() || (bits[k / 8] >> (k % 8) & 1) != 0) rows[row].push_back(k);
    }
    return rows;
  }

  Dense make_operand(int64_t stride, int64_t batches, uint64_t seed) const {
    const Scalars numbers = random_values(entries * batches, seed);
    Scalars values(numbers.size(), std::nan(""));
    for (const std::vector<int64_t> &row : members) {
      for (const int64_t entry : row) {
        for (int64_t k = entry; k < entries * batches; k += entries)
          values[k] = 2 * numbers[k].real();
      }
    }
    return Dense::output(backend, type, entries, values,
                         {.row_stride = stride,
                          .barely_aligned = stride != 1,
                          .batches = batches,
                          .batch_stride = entries * std::abs(stride) + 8});
  }

  Backend &backend;
  int32_t type;
  int64_t entries;
  bool is_gradient;
  Buffer mask;
  std::vector<std::vector<int64_t>> members;  // of each row, the entries that take part
  Dense x, gradient, separate;
  const Dense &out;
  spla_softmax_operands operands = blank<spla_softmax_operands>();
};

void for_each_real_type(const Blocks &blocks,
                        const std::function<void(Backend &, int32_t, const Plan &)> &body) {
  for_each_backend([&](Backend &backend) {
    for (const int32_t type : kRealTypes) {
      const Note note(describe(type).name);
      body(backend, type, make_plan(backend, blocks.view(type)));
    }
  });
}

TEST_CASE("a softmax and its gradient take any block, mask, scale and view", "[softmax]") {
  // Some rows are longer than a warp's registers hold, and the widest block alone is.
  const Layout layout = GENERATE(Layout{1, 1, 40, 37}, Layout{3, 5, 9, 7, false, true},
                                 Layout{5, 3, 7, 9, true, true}, Layout{16, 16, 5, 5},
                                 Layout{8, 24, 7, 3, false, true}, Layout{16, 16, 3, 4, true},
                                 Layout{2, 64, 3, 37, false, true}, Layout{2, 1100, 3, 1});
  INFO("blocks of " << layout.height << " x " << layout.width);
  const Blocks blocks(layout);
  const Setting settings[] = {{},
                              {.scale = -3, .causal = true, .batches = 3},
                              {.masked = true, .batches = 2, .in_place = true},
                              {.scale = 0, .masked = true},
                              {.causal = true, .masked = true, .batches = 2, .strided = true}};
  for_each_real_type(blocks, [&](Backend &backend, int32_t type, const Plan &plan) {
    for (const Setting &setting : settings) {
      const Note note("setting " + std::to_string(&setting - settings));
      for (const bool is_gradient : {false, true})
        Call(backend, blocks, type, setting, is_gradient).check(plan);
    }
  });
}

TEST_CASE("a softmax takes large scores, and keeps -Inf and NaN to their rows", "[softmax]") {
  const Blocks blocks({8, 8, 4, 150});
  for_each_real_type(blocks, [&](Backend &backend, int32_t type, const Plan &plan) {
    for (const double scale : {1.0, -1.0, 0.0, 1e30}) {
      Call call(backend, blocks, type, {.scale = scale, .masked = true}, false);
      Scalars scores = call.x.read();
      for (const int64_t k : call.members[2]) scores[k] = -kInfinity;
      scores[call.members[3].at(1)] = -kInfinity;
      scores[call.members[4].at(2)] = std::nan("");
      for (const int64_t k : call.members[5]) scores[k] -= 1000;
      for (const int64_t k : call.members.back()) scores[k] *= 5000;
      call.x.write(scores);
      call.check(plan);
    }
  });
}

TEST_CASE("a softmax only computes, and its bits do not depend on alignment",
          "[softmax][sanitize]") {
  const Blocks blocks({32, 32, 6, 6});
  for_each_real_type(blocks, [&](Backend &backend, int32_t type, const Plan &plan) {
    for (const bool is_gradient : {false, true}) {
      const Call call(backend, blocks, type, {.causal = true}, is_gradient);
      const auto run = [&] { EXPECT_OK(call.run(plan, call.operands)); };
      if (backend.is_gpu()) {
        const Graph graph(backend.stream(), run);
        EXPECT(graph.only_computes_and_copies());
        graph.launch();
        backend.synchronize();
      } else {
        const HeapWatch heap;
        run();
        EXPECT(heap.calls() == 0);
      }
      expect_close(call.out.read(), call.expected());
      const Call strided(backend, blocks, type, {.causal = true, .strided = true}, is_gradient);
      strided.check(plan);
      EXPECT(strided.out.read() == call.out.read());
    }
  });
}

TEST_CASE("a softmax of no entries takes null arrays", "[softmax]") {
  for_each_backend([](Backend &backend) {
    const Blocks blocks({4, 4, 3, 3});
    spla_sparse bsr = blocks.view(SPLA_TYPE_F32);
    bsr.entries = 0;
    const Plan plan = make_plan(backend, bsr);
    const Dense empty = Dense::output(backend, SPLA_TYPE_F32, 0);
    auto operands = blank<spla_softmax_operands>();
    operands.x = operands.out = empty.view();
    EXPECT_OK(spla_softmax(plan.get(), &operands, backend.stream()));
    operands.gradient = empty.view();
    EXPECT_OK(spla_softmax_gradient(plan.get(), &operands, backend.stream()));
  });
}

void refuse_bad_views(const Call &call, const Plan &plan) {
  using Field = const spla_dense *spla_softmax_operands::*;
  const auto replacing = [&](Field field) {
    return [&, field](const spla_dense &view) {
      spla_softmax_operands operands = call.operands;
      operands.*field = &view;
      return call.run(plan, operands);
    };
  };
  const Field out = &spla_softmax_operands::out;
  for (const Field field : {&spla_softmax_operands::x, &spla_softmax_operands::gradient, out}) {
    if (call.operands.*field == nullptr) continue;
    expect_each_refused(
        *(call.operands.*field),
        {FAULT(size = 0), FAULT(type = SPLA_TYPE_F32), FAULT(memory = kUnknown),
         FAULT(data = nullptr), FAULT(rows++), FAULT(columns++), FAULT(batches = 2)},
        replacing(field));
    if (field == out) continue;
    spla_dense first_of_out = *call.out.view();
    first_of_out.batches = 1;
    EXPECT_BAD_ARGUMENT(replacing(field)(first_of_out));
    expect_message_has("overlap");
  }
  expect_each_refused(*call.out.view(), {FAULT(row_stride = 0), FAULT(batch_stride = 5)},
                      replacing(out));
}

TEST_CASE("bad arguments of a softmax are refused", "[softmax]") {
  const bool is_gradient = GENERATE(false, true);
  for_each_backend([&](Backend &backend) {
    const Blocks blocks({4, 4, 5, 5});
    const Plan plan = make_plan(backend, blocks.view(SPLA_TYPE_F64));
    const Call call(backend, blocks, SPLA_TYPE_F64, {.masked = true, .batches = 3}, is_gradient);
    const auto run = [&](const spla_softmax_operands &operands) {
      return call.run(plan, operands);
    };

    EXPECT_BAD_ARGUMENT(call.run(Plan(), call.operands));
    EXPECT_BAD_ARGUMENT(spla_softmax(plan.get(), nullptr, backend.stream()));
    const Plan other = make_plan(backend, blocks.view(SPLA_TYPE_F64), SPLA_KIND_SAMPLED);
    EXPECT_BAD_ARGUMENT(call.run(other, call.operands));
    expect_message_has("SPLA_KIND_SOFTMAX");
    spla_softmax_operands spoiled = call.operands;
    spoiled.gradient = is_gradient ? nullptr : call.gradient.view();
    EXPECT_BAD_ARGUMENT(run(spoiled));
    expect_message_has("gradient");
    spoiled = call.operands;
    spoiled.mask = static_cast<const uint8_t *>(call.out.data());
    EXPECT_BAD_ARGUMENT(run(spoiled));
    expect_message_has("mask and out overlap");
    if (backend.is_gpu()) {
      const Bytes on_host(blocks.entries());
      spoiled.mask = on_host.data();
      EXPECT_BAD_ARGUMENT(run(spoiled));
    }
    EXPECT(call.out.is_unchanged());

    expect_each_refused(
        call.operands,
        {FAULT(size = 0), FAULT(flags = 2), FAULT(x = nullptr), FAULT(out = nullptr),
         FAULT(scale = kInfinity), FAULT(scale = std::nan(""))},
        run);
    refuse_bad_views(call, plan);
    expect_close(call.out.read(), call.expected());
  });
}

}  // namespace
}  // namespace conformance
