#include "every_call.hpp"

#include <unistd.h>

#include <filesystem>

#include "blocks.hpp"
#include "spoilers.hpp"

namespace conformance {
namespace {

#define OFFER(function, ...) \
  body_(valid_call(          \
      #function, [this] { drop_made(); }, function, __VA_ARGS__))

class Calls {
 public:
  Calls(Backend &backend, spla_context *context, const std::function<void(const ValidCall &)> &body)
      : backend_(backend), context_(context), stream_(backend.stream()), body_(body) {}

  void offer_contexts() {
    auto build = blank<spla_build_info>();
    auto driver = blank<spla_driver_info>();
    auto info = blank<spla_context_info>();
    auto options = blank<spla_context_options>();
    options.device = backend_.device();
    OFFER(spla_get_build_info, "r", &build);
    if (backend_.is_gpu()) OFFER(spla_get_driver_info, "r", &driver);
    OFFER(spla_context_create, "or", &options, &made_.context);
    OFFER(spla_context_get_info, "rr", context_, &info);
    OFFER(spla_allocate, "r--r", context_, 100, stream_, &made_.memory);
    OFFER(spla_free, "r--", context_, nullptr, stream_);
    OFFER(spla_copy, "rrrr-", context_, y_.data(), x_.data(), 8, stream_);
    OFFER(spla_synchronize, "r-", context_, stream_);
  }

  void offer_matrices() {
    const Arrays csc(backend_, sample_, kType, {.layout = SPLA_LAYOUT_CSC});
    const Arrays coo(backend_, sample_, kType, {.layout = SPLA_LAYOUT_COO});
    OFFER(spla_matrix_from_csr, "rr-r", context_, &csr_.view(), stream_, &made_.matrix);
    OFFER(spla_matrix_from_csc, "rr-r", context_, &csc.view(), stream_, &made_.matrix);
    OFFER(spla_matrix_from_coo, "rr-r", context_, &coo.view(), stream_, &made_.matrix);
    OFFER(spla_matrix_from_bsr, "rr-r", context_, &bsr_.view(), stream_, &made_.matrix);
    auto info = blank<spla_matrix_info>();
    OFFER(spla_matrix_get_info, "rr", matrix_, &info);
    OFFER(spla_matrix_diagonal, "rr-", matrix_, y_.view(), stream_);
    OFFER(spla_matrix_row_norms, "rrr-", matrix_, SPLA_NORM_1, y_.view(), stream_);
    OFFER(spla_matrix_column_norms, "rrr-", matrix_, SPLA_NORM_2, y_.view(), stream_);
    OFFER(spla_matrix_gram_diagonal, "ror-", matrix_, x_.view(), y_.view(), stream_);
    OFFER(spla_matrix_scale, "roo-r", matrix_, x_.view(), x_.view(), stream_, &made_.matrix);
    OFFER(spla_matrix_block_jacobi, "rr-r", matrix_, 3, stream_, &made_.matrix);
  }

  void offer_exports() {
    int64_t count = 0;
    OFFER(spla_matrix_count_exported, "r-r", matrix_, stream_, &count);
    OFFER(spla_matrix_count_blocks, "rrr-r", matrix_, 2, 3, stream_, &count);
    auto buffers = blank<spla_sparse_buffers>();
    buffers.capacity = sample_.entries();
    buffers.values = values_.data();
    OFFER(spla_matrix_to_csr, "rr-", matrix_, &buffers, stream_);
    OFFER(spla_matrix_to_csc, "rr-", matrix_, &buffers, stream_);
    OFFER(spla_matrix_to_coo, "rr-", matrix_, &buffers, stream_);
    OFFER(spla_csr_to_csc, "rrr-", context_, &csr_.view(), &buffers, stream_);
    buffers.block_rows = buffers.block_columns = 1;
    OFFER(spla_matrix_to_bsr, "rr-", matrix_, &buffers, stream_);

    Placement on_host = row_major(kRows);
    on_host.memory = SPLA_MEMORY_HOST;
    const Dense whole = Dense::output(backend_, kType, kRows, {}, on_host);
    const std::string path = std::filesystem::temp_directory_path() /
                             ("spla-every-call-" + std::to_string(getpid()) + ".mtx.gz");
    const auto options = blank<spla_read_options>();
    OFFER(spla_matrix_to_dense, "rr-", matrix_, whole.view(), stream_);
    OFFER(spla_dense_write, "rrr", context_, whole.view(), path.c_str());
    OFFER(spla_matrix_write, "rr-", matrix_, path.c_str(), stream_);
    OFFER(spla_matrix_read, "rror", context_, path.c_str(), &options, &made_.matrix);
    std::filesystem::remove(path);
  }

  void offer_plans() {
    auto options = blank<spla_plan_options>();
    options.values = SPLA_VALUES_UPDATABLE;
    const Plan plan = make_plan(matrix_, options);
    auto info = blank<spla_plan_info>();
    auto part = blank<spla_plan_part>();
    OFFER(spla_check_support, "rrr", context_, SPLA_FORMAT_CSR, kType);
    OFFER(spla_plan_create, "ro-r", matrix_, &options, stream_, &made_.plan);
    OFFER(spla_plan_clone, "r-r", plan.get(), stream_, &made_.plan);
    OFFER(spla_plan_get_info, "rr", plan.get(), &info);
    OFFER(spla_plan_get_part, "rrr", plan.get(), 0, &part);
    OFFER(spla_plan_update_values, "rr-", plan.get(), values_.view(), stream_);

    spla_product product = product_of(x_, y_);
    OFFER(spla_spmv, "r-r-r-", plan.get(), 1, x_.data(), 0, y_.data(), stream_);
    OFFER(spla_multiply, "rr-", plan.get(), &product, stream_);
    spla_sparse csr = csr_.view();
    csr.flags = SPLA_SPARSE_TRUSTED;
    OFFER(spla_csr_workspace_bytes, "rrrr", context_, &csr, 0, &product.workspace_bytes);
    EXPECT_OK(spla_csr_workspace_bytes(context_, &csr, 0, &product.workspace_bytes));
    const Buffer workspace(backend_, Bytes(product.workspace_bytes));
    product.workspace = workspace.data();
    OFFER(spla_csr_multiply, "rrrr-", context_, &csr, 0, &product, stream_);
  }

  void offer_other_products() {
    auto options = blank<spla_plan_options>();
    options.kind = SPLA_KIND_SAMPLED;
    const Plan sampler = make_plan(matrix_, options);
    const Dense row = Dense::input(backend_, kType, 1, Scalars(kRows, 1), row_major(kRows));
    auto sampled = blank<spla_sampled_product>();
    sampled.left = x_.view();
    sampled.right = row.view();
    sampled.out = values_.view();
    OFFER(spla_multiply_sampled, "rr-", sampler.get(), &sampled, stream_);

    options.kind = SPLA_KIND_SOFTMAX;
    const Plan softmax = make_plan(bsr_.make_matrix(context_).get(), options);
    const Dense scores = ones(bsr_.sample().entries());
    auto operands = blank<spla_softmax_operands>();
    operands.x = operands.out = scores.view();
    OFFER(spla_softmax, "rr-", softmax.get(), &operands, stream_);
    operands.gradient = scores.view();
    OFFER(spla_softmax_gradient, "rr-", softmax.get(), &operands, stream_);
  }

  void offer_vectors() {
    const spla_dense *x = x_.view(), *y = y_.view();
    double result = 0;
    OFFER(spla_vector_axpby, "r-r-orr-", context_, nullptr, x, nullptr, x, y, 0, stream_);
    OFFER(spla_vector_multiply, "rrrr-", context_, x, x, y, stream_);
    OFFER(spla_vector_clamp, "rroor-", context_, x, x, x, y, stream_);
    OFFER(spla_vector_dot, "rrrr--", context_, x, x, &result, nullptr, stream_);
    OFFER(spla_vector_norm, "rrrr--", context_, x, SPLA_NORM_2, &result, nullptr, stream_);
  }

  // By row and with no workspace, so that they allocate.
  void offer_batched() {
    const Dense a = Dense::input(backend_, kType, 2, {2, 0, 0, 2}, row_major(2));
    const Dense out = Dense::output(backend_, kType, 2, {1, 0, 0, 1}, row_major(2));
    const Buffer pivots(backend_, Bytes(2 * sizeof(int32_t)));
    auto operands = blank<spla_batched_operands>();
    operands.a = operands.b = a.view();
    operands.out = out.view();
    OFFER(spla_check_batched_support, "r", context_);
    OFFER(spla_batched_gemm, "rr-", context_, &operands, stream_);
    OFFER(spla_batched_geam, "rr-", context_, &operands, stream_);
    operands.b = nullptr;
    OFFER(spla_batched_trsm, "rr-", context_, &operands, stream_);
    operands.a = nullptr;
    operands.pivots = reinterpret_cast<int32_t *>(pivots.data());
    OFFER(spla_batched_getrf, "rr-", context_, &operands, stream_);
  }

  void offer_solvers() {
    const Plan plan = make_plan(matrix_, blank<spla_plan_options>());
    auto system = blank<spla_cg_system>();
    system.p = plan.get();
    system.history = 2;
    OFFER(spla_cg_create, "rr-r", context_, &system, stream_, &made_.cg);
    spla_cg *cg = nullptr;
    EXPECT_OK(spla_cg_create(context_, &system, stream_, &cg));
    const std::unique_ptr<spla_cg, Destroy> owner(cg);
    auto options = blank<spla_cg_options>();
    options.relative_tolerance = 1e-6;
    auto result = blank<spla_cg_result>();
    OFFER(spla_cg_solve, "rrroo-", cg, x_.view(), y_.view(), &options, &result, stream_);
  }

 private:
  static constexpr int32_t kType = SPLA_TYPE_F64;
  static constexpr int64_t kRows = 36;

  Dense ones(int64_t rows) const { return Dense::output(backend_, kType, rows, Scalars(rows, 1)); }

  Plan make_plan(const spla_matrix *matrix, const spla_plan_options &options) const {
    spla_plan *plan = nullptr;
    EXPECT_OK(spla_plan_create(matrix, &options, stream_, &plan));
    return Plan(plan);
  }

  void drop_made() {
    if (made_.memory != nullptr) EXPECT_OK(spla_free(context_, made_.memory, stream_));
    spla_cg_destroy(made_.cg);
    spla_plan_destroy(made_.plan);
    spla_matrix_destroy(made_.matrix);
    spla_context_destroy(made_.context);
    made_ = {};
  }

  Backend &backend_;
  spla_context *context_;
  void *stream_;
  const std::function<void(const ValidCall &)> &body_;
  const Sample sample_ = laplacian(6);
  const Arrays csr_{backend_, sample_, kType};
  const Arrays bsr_{backend_, untidy_blocks({2, 2}), kType};
  const Matrix owned_matrix_ = csr_.make_matrix(context_);
  const spla_matrix *matrix_ = owned_matrix_.get();
  const Dense x_ = ones(kRows), y_ = ones(kRows), values_ = ones(sample_.entries());
  struct {
    spla_context *context;
    spla_matrix *matrix;
    spla_plan *plan;
    spla_cg *cg;
    void *memory;
  } made_{};
};

}  // namespace

void for_every_call(Backend &backend, spla_context *context,
                    const std::function<void(const ValidCall &)> &body) {
  Calls calls(backend, context, body);
  calls.offer_contexts();
  calls.offer_matrices();
  calls.offer_exports();
  calls.offer_plans();
  calls.offer_other_products();
  calls.offer_vectors();
  calls.offer_batched();
  calls.offer_solvers();
  backend.synchronize();
}

}  // namespace conformance
