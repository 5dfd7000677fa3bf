// spla_multiply_sampled: dense times dense at the stored positions.
#include <limits>

#include "harness/counting_allocator.hpp"
#include "harness/sampling.hpp"

namespace conformance {
namespace {

const Scope kEachType{.formats = Formats::only_auto};

Plan sampled_plan(const Case &test) { return test.plan_of_kind(SPLA_KIND_SAMPLED, test.matrix); }

Sampling sampling(const Case &test, const SamplingShape &shape) {
  return {test, arranged(test.sample, SPLA_LAYOUT_CSR), shape};
}

TEST_CASE("the sampled product, for any inner size, strides and conjugation", "[sampled]") {
  sweep(untidy(30, 40), kEachType, [](const Case &test) {
    const Plan plan = sampled_plan(test);
    for (int64_t inner : {0, 1, 3, 8, 17, 33, 64, 131}) {
      for (const bool strided : {false, true}) {
        Sampling call = sampling(test, {.inner = inner, .strided = strided});
        for (uint32_t flags = 0; flags < 4; ++flags) {
          call.product.flags = flags;
          call.check(plan);
        }
      }
    }
  });
}

// In CSR's order a row changes at every place of a group of 8 entries, and in COO's at each entry.
TEST_CASE("the sampled product gives the same bits whether or not its lines are aligned",
          "[sampled][lines]") {
  sweep(untidy(21, 17), kEachType, [](const Case &test) {
    const auto vector = static_cast<int64_t>(16 / describe(test.type).bytes);
    for (int32_t layout : {SPLA_LAYOUT_CSR, SPLA_LAYOUT_COO}) {
      const Arrays arrays(test.backend, test.sample, test.type, {.layout = layout});
      const Plan plan = test.plan_of_kind(SPLA_KIND_SAMPLED, arrays.make_matrix().get());
      for (int64_t inner : {vector, 2 * vector, 2 * vector + 1, 3 * vector, 8 * vector, 9 * vector,
                            16 * vector - 1, 21 * vector}) {
        Sampling aligned(test, arrays.sample(), {.inner = inner, .aligned = true});
        Sampling shifted(test, arrays.sample(), {.inner = inner});
        aligned.product.flags = shifted.product.flags = inner / vector % 4;
        EXPECT(aligned.check(plan) == shifted.check(plan));
      }
    }
  });
}

TEST_CASE("aligned lines in batches, and an Inf that reaches only its own entries",
          "[sampled][lines]") {
  sweep(untidy(30, 40), kEachType, [](const Case &test) {
    const Plan plan = sampled_plan(test);
    const auto vector = static_cast<int64_t>(16 / describe(test.type).bytes);
    for (int64_t inner : {2 * vector, 11 * vector}) {
      Sampling call = sampling(test, {.inner = inner,
                                      .left_batches = 2,
                                      .right_batches = 2,
                                      .out_batches = 2,
                                      .aligned = true});
      for (Dense *factor : {&call.left, &call.right}) {
        Scalars values = factor->read();
        values[2] = values[values.size() - 3] = std::numeric_limits<double>::infinity();
        factor->write(values);
      }
      call.check(plan);
    }
  });
}

TEST_CASE("so many sampled entries that a GPU's block takes several rounds", "[sampled][lines]") {
  constexpr int64_t kBatches = 1000;
  const Scope scope{.formats = Formats::only_auto, .types = {SPLA_TYPE_F32}};
  sweep(uniform(499, 40, 5), scope, [](const Case &test) {
    const Plan plan = sampled_plan(test);
    for (int64_t inner : {4, 12}) {
      Sampling one = sampling(test, {.inner = inner, .aligned = true});
      one.check(plan);
      const Scalars first = one.out.read();
      Expected repeated;
      for (int64_t batch = 0; batch < kBatches; ++batch)
        repeated.values.insert(repeated.values.end(), first.begin(), first.end());
      const Sampling many =
          sampling(test, {.inner = inner, .out_batches = kBatches, .aligned = true});
      EXPECT_OK(many.run(plan));
      expect_close(many.out.read(), repeated);
    }
  });
}

TEST_CASE("the sampled product keeps the caller's order, from every storage", "[sampled]") {
  const Sample triangle = one_triangle(untidy(40, 40), SPLA_SYMMETRY_HERMITIAN, Triangle::upper);
  const Scope scope{.formats = Formats::only_auto, .types = {SPLA_TYPE_COMPLEX64}};
  for (const Sample &sample : {untidy(30, 40), as_pattern(untidy(40, 30)), triangle,
                               uniform(5, 4, 0), uniform(0, 4, 0), uniform(4, 0, 0)}) {
    sweep(sample, scope, [](const Case &test) {
      for (Storage storage : every_storage(test.backend)) {
        storage.flags = SPLA_SPARSE_BORROW;
        const Note note(storage.name());
        Arrays arrays(test.backend, test.sample, test.type, storage);
        const Plan plan = test.plan_of_kind(SPLA_KIND_SAMPLED, arrays.make_matrix().get());
        arrays.poison();
        Sampling(test, arrays.sample(), {.inner = 5}).check(test.clone(plan));

        const spla_plan_info info = info_of(plan);
        EXPECT(info.kind == SPLA_KIND_SAMPLED && info.format == SPLA_FORMAT_COO && info.flags == 0);
        EXPECT(info.rows == test.sample.rows && info.columns == test.sample.columns);
        EXPECT(info.bytes == 8 * test.sample.entries() && info.workspace_bytes == 0);
      }
    });
  }
}

TEST_CASE("the sampled product in batches", "[sampled]") {
  sweep(untidy(30, 40), kEachType, [](const Case &test) {
    const Plan plan = sampled_plan(test);
    for (const SamplingShape &shape :
         {SamplingShape{9, 3, 3, 3, 3}, SamplingShape{9, 1, 2, 1, 2, true},
          SamplingShape{2, 2, 1, 2, 2}, SamplingShape{0, 2, 2, 2, 2}}) {
      sampling(test, shape).check(plan);
    }
  });
}

TEST_CASE("the sampled product's scalars, complex or zero, on the host or the device",
          "[sampled]") {
  sweep(untidy(30, 40), kEachType, [](const Case &test) {
    const Plan plan = sampled_plan(test);
    const Type &sum_type = describe(describe(test.type).sum_type);
    for (int32_t memory : {SPLA_MEMORY_HOST, SPLA_MEMORY_DEVICE}) {
      if (memory == SPLA_MEMORY_DEVICE && !test.backend.is_gpu()) continue;
      for (const Scalars &given :
           {Scalars{{0.3, -1.1}, {-0.7, 0.2}}, Scalars{2, 0}, Scalars{0, 2}}) {
        const Scalars scalars = rounded(sum_type.id, given);
        const Buffer buffer(test.backend, encode(sum_type.id, scalars), memory,
                            sum_type.alignment());
        Sampling call = sampling(test, {.inner = 6});
        const Expected expected = call.expected(scalars[0], scalars[1]);
        // An operand that a zero keeps from the result is NaN.
        if (scalars[0] == 0.0) call.left.write({});
        call.out.write(scalars[1] == 0.0 ? Scalars() : call.y.read());
        call.product.y = call.out.view();
        call.product.alpha = buffer.data();
        call.product.beta = buffer.data() + sum_type.bytes;
        call.product.scalar_type = SPLA_TYPE_DEFAULT;
        call.product.scalar_memory = memory;
        EXPECT_OK(call.run(plan));
        expect_close(call.out.read(), expected);
      }
    }
  });
}

TEST_CASE("the first sampled product allocates nothing, and can be captured", "[sampled]") {
  sweep(varied(), kEachType, [](const Case &test) {
    CountingAllocator allocator(test.backend);
    const Context context = allocator.make_context();
    const Matrix matrix = Arrays(test.backend, test.sample, test.type).make_matrix(context.get());
    const Plan plan = test.plan_of_kind(SPLA_KIND_SAMPLED, matrix.get());
    const Sampling call = sampling(test, {.inner = 20, .left_batches = 2, .out_batches = 2});
    const int64_t calls_before = allocator.calls();
    run_captured(test, [&] { return call.run(plan); });
    EXPECT(allocator.calls() == calls_before);
    expect_close(call.out.read(), call.expected());
  });
}

TEST_CASE("the sampled product gives the same bits with any number of threads", "[sampled]") {
  const Scope scope{.formats = Formats::only_auto, .types = {SPLA_TYPE_F32}};
  sweep(uniform(700, 300, 7), scope, [](const Case &test) {
    const Arrays arrays(test.backend, test.sample, test.type);
    Sampling call = sampling(test, {.inner = 37, .right_batches = 2, .out_batches = 2});
    const Bytes first = call.check(sampled_plan(test));
    for (int32_t threads : {1, 8}) {
      const Context context = make_context(test.backend.device(), threads);
      EXPECT(call.check(test.plan_of_kind(SPLA_KIND_SAMPLED,
                                          arrays.make_matrix(context.get()).get())) == first);
    }
  });
}

}  // namespace
}  // namespace conformance
