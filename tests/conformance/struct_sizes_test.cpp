// Programs built against an older or a newer header pass shorter or longer structs.
#include <cstddef>
#include <cstring>

#include "harness/sampling.hpp"

namespace conformance {
namespace {

constexpr uint32_t kTailBytes = 16;

// A struct as a header of another size would lay it out, in memory that goes on with garbage.
template <class Struct>
class Resized {
 public:
  Resized(const Struct &fields, uint32_t size) {
    std::memset(bytes_, kPoison, sizeof bytes_);
    std::memset(bytes_, 0, size);
    std::memcpy(bytes_, &fields, size < sizeof fields ? size : sizeof fields);
    std::memcpy(bytes_, &size, sizeof size);
  }

  Struct *get() { return reinterpret_cast<Struct *>(bytes_); }
  unsigned char &last_byte_of_tail() { return bytes_[sizeof(Struct) + kTailBytes - 1]; }
  bool is_garbage_from(size_t size) const {
    return Bytes(bytes_ + size, std::end(bytes_)) == Bytes(sizeof bytes_ - size, kPoison);
  }

 private:
  alignas(Struct) unsigned char bytes_[sizeof(Struct) + kTailBytes + 8];
};

// `fields` must hold defaults from `shorter` on.
template <class Struct, class Call>
void check_input(const char *name, const Struct &fields, uint32_t shorter, const Call &call) {
  const Note note(name);
  EXPECT_OK(call(Resized(fields, shorter).get()));
  Resized longer(fields, sizeof fields + kTailBytes);
  EXPECT_OK(call(longer.get()));
  longer.last_byte_of_tail() = 1;
  EXPECT_BAD_ARGUMENT(call(longer.get()));
  Struct unsized = fields;
  unsized.size = 0;
  EXPECT_BAD_ARGUMENT(call(&unsized));
}

template <class Struct, class Call>
void check_output(const char *name, uint32_t shorter, const Call &call) {
  const Note note(name);
  auto whole = blank<Struct>();
  EXPECT_OK(call(&whole));
  for (uint32_t size : {shorter, uint32_t{sizeof whole + kTailBytes}}) {
    Resized info(blank<Struct>(), size);
    EXPECT_OK(call(info.get()));
    EXPECT(info.get()->size == size);
    EXPECT(info.is_garbage_from(size));
    whole.size = size;
    EXPECT(std::memcmp(info.get(), &whole, shorter) == 0);
  }
  whole.size = 0;
  EXPECT_BAD_ARGUMENT(call(&whole));
}

const Scope kDefaultType{.formats = Formats::only_auto, .types = {SPLA_TYPE_F64}};

TEST_CASE("input structs may be shorter, or longer with a zero tail", "[arguments]") {
  sweep(varied(), kDefaultType, [](const Case &test) {
    check_input("context options", blank<spla_context_options>(),
                offsetof(spla_context_options, threads), [](const spla_context_options *options) {
                  spla_context *context = nullptr;
                  const spla_status status = spla_context_create(options, &context);
                  spla_context_destroy(context);
                  return status;
                });

    const Arrays arrays(test.backend, test.sample, test.type);
    check_input("sparse", arrays.view(), offsetof(spla_sparse, type), [&](const spla_sparse *csr) {
      spla_matrix *matrix = nullptr;
      const spla_status status =
          spla_matrix_from_csr(test.backend.context(), csr, test.stream(), &matrix);
      if (matrix) test.check(test.plan_of(Matrix(matrix).get()));
      return status;
    });

    check_input("plan options", test.options(), offsetof(spla_plan_options, format),
                [&](const spla_plan_options *options) {
                  spla_plan *plan = nullptr;
                  const spla_status status =
                      spla_plan_create(test.matrix, options, test.stream(), &plan);
                  if (plan) test.check(Plan(plan));
                  return status;
                });

    const Plan plan = test.plan();
    const Dense x = test.input(test.problem.x, {.flags = SPLA_DENSE_CONTIGUOUS});
    Dense y = test.output();
    const auto multiply = [&](const spla_product *product) {
      y.write({});
      const spla_status status = spla_multiply(plan.get(), product, test.stream());
      if (status == SPLA_OK) expect_close(y.read(), test.problem.plain);
      return status;
    };
    check_input("product", product_of(x, y), offsetof(spla_product, out), multiply);
    check_input("product with no epilogue", product_of(x, y), offsetof(spla_product, row_scale),
                multiply);
    const auto multiply_by = [&](const spla_dense *view) {
      spla_product product = product_of(x, y);
      product.x = view;
      return multiply(&product);
    };
    check_input("dense", *x.view(), offsetof(spla_dense, row_stride), multiply_by);
    check_input("dense with no batches", *x.view(), offsetof(spla_dense, batches), multiply_by);

    const Plan sampling = test.plan_of_kind(SPLA_KIND_SAMPLED, test.matrix);
    Sampling call(test, test.sample, {.inner = 3});
    call.product.y = call.product.out;
    call.product.out = nullptr;
    call.product.alpha = call.product.beta = nullptr;
    check_input("sampled product", call.product, offsetof(spla_sampled_product, out),
                [&](const spla_sampled_product *product) {
                  call.out.write({});
                  const spla_status status =
                      spla_multiply_sampled(sampling.get(), product, test.stream());
                  if (status == SPLA_OK) expect_close(call.out.read(), call.expected(1, 0));
                  return status;
                });
  });
}

TEST_CASE("output structs are filled up to the caller's size", "[arguments]") {
  sweep(varied(), kDefaultType, [](const Case &test) {
    const Plan plan = test.plan();
    check_output<spla_build_info>("build", offsetof(spla_build_info, cuda_architectures),
                                  spla_get_build_info);
    check_output<spla_context_info>("context", offsetof(spla_context_info, gpu_status),
                                    [&](spla_context_info *info) {
                                      return spla_context_get_info(test.backend.context(), info);
                                    });
    check_output<spla_matrix_info>(
        "matrix", offsetof(spla_matrix_info, bytes),
        [&](spla_matrix_info *info) { return spla_matrix_get_info(test.matrix, info); });
    check_output<spla_plan_info>(
        "plan", offsetof(spla_plan_info, bytes),
        [&](spla_plan_info *info) { return spla_plan_get_info(plan.get(), info); });
    check_output<spla_plan_info>(
        "plan with no kind", offsetof(spla_plan_info, kind),
        [&](spla_plan_info *info) { return spla_plan_get_info(plan.get(), info); });
    check_output<spla_plan_part>(
        "part", offsetof(spla_plan_part, encoding),
        [&](spla_plan_part *part) { return spla_plan_get_part(plan.get(), 0, part); });
  });
}

}  // namespace
}  // namespace conformance
