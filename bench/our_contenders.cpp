// libspla's own contenders, through the public interface.
#include <cstdlib>
#include <optional>

#include "bench/contender.hpp"
#include "bench/counting_context.hpp"
#include "bench/our_products.hpp"
#include "tools/support/names.hpp"

namespace libspla::bench {
namespace {

// The library reads the variable whenever it makes a plan.
class ScopedTuning {
 public:
  explicit ScopedTuning(const std::string &tuning) {
    if (const char *value = std::getenv(variable)) previous_ = value;
    setenv(variable, tuning.c_str(), 1);
  }
  ScopedTuning(const ScopedTuning &) = delete;
  ScopedTuning &operator=(const ScopedTuning &) = delete;
  ~ScopedTuning() {
    if (previous_) {
      setenv(variable, previous_->c_str(), 1);
    } else {
      unsetenv(variable);
    }
  }

 private:
  static constexpr const char *variable = "SPLA_TUNING";
  std::optional<std::string> previous_;
};

// Makes one contender's plans, each from CSR arrays that are borrowed where the context computes.
struct Planner {
  const PlacedMatrix &matrix;
  Operands operands;
  spla_plan_options options;
  std::optional<std::string> tuning;

  Prepared prepare() const {
    const Matrix borrowed = borrow(operands.context);
    const auto [plan, seconds] = time_planning(operands, [&] { return make_plan(borrowed); });
    const spla_plan_info info = plan->info();
    const bool reads_in_place = (info.flags & SPLA_PLAN_USES_MATRIX) != 0;
    return {
        .multiply = product_of(plan, operands),
        .plan_seconds = seconds,
        .plan_bytes = info.bytes,
        .matrix_bytes =
            info.bytes + (reads_in_place ? matrix.host.csr_bytes_read(operands.workload) : 0),
        .format = command::name_of(command::format_names, info.format),
        .reason = info.reason,
    };
  }

  int64_t count_temporary_bytes() const {
    CountingContext counting(operands.context);
    const Matrix borrowed = borrow(counting.get());
    counting.start();
    const int64_t kept = make_plan(borrowed)->info().bytes;
    return std::max<int64_t>(0, counting.peak_bytes() - kept);
  }

  Updatable prepare_updatable() const {
    const auto plan = make_plan(borrow(operands.context), SPLA_VALUES_UPDATABLE);
    spla_dense values = dense_view<double>(nullptr, matrix.host.pattern.entries());
    values.type = matrix.host.type.code;
    values.data = const_cast<std::byte *>(matrix.values.data());
    return {product_of(plan, operands),
            [plan, values, stream = operands.stream] { plan->update_values(values, stream); }};
  }

  Matrix borrow(const Context &context) const {
    const Pattern &pattern = matrix.host.pattern;
    spla_sparse csr = csr_view<int32_t, int32_t, double>(
        pattern.rows, pattern.columns, pattern.entries(), matrix.pattern.offsets.data(),
        matrix.pattern.column_indices.data(), nullptr, SPLA_MEMORY_DEFAULT);
    csr.flags = SPLA_SPARSE_BORROW;
    csr.type = matrix.host.type.code;
    csr.values = matrix.values.data();
    return Matrix::from_csr(context, csr, operands.stream);
  }

  std::shared_ptr<Plan> make_plan(const Matrix &borrowed,
                                  int32_t values = SPLA_VALUES_FIXED) const {
    std::optional<ScopedTuning> scope;
    if (tuning) scope.emplace(*tuning);
    spla_plan_options chosen = options;
    chosen.values = values;
    return std::make_shared<Plan>(borrowed, chosen, operands.stream);
  }
};

}  // namespace

std::vector<Contender> our_contenders(const PlacedMatrix &matrix, const Operands &operands,
                                      int32_t operation, const std::vector<int32_t> &formats,
                                      const std::vector<std::string> &tunings) {
  std::vector<Contender> contenders;
  const auto add = [&](const std::string &method, int32_t format,
                       const std::optional<std::string> &tuning) {
    Planner planner{matrix, operands, sized<spla_plan_options>(), tuning};
    planner.options.operation = operation;
    planner.options.format = format;
    planner.options.dense_columns = operands.workload.width;
    if (operands.workload.column_major) planner.options.flags = SPLA_OPTION_COLUMN_MAJOR;
    if (operands.workload.is_sddmm()) planner.options.kind = SPLA_KIND_SAMPLED;
    contenders.push_back({method, Role::ours, [planner] { return planner.prepare(); },
                          [planner] { return planner.count_temporary_bytes(); },
                          [planner] { return planner.prepare_updatable(); }});
  };
  for (const int32_t format : formats) {
    add(command::name_of(command::format_names, format), format, std::nullopt);
  }
  for (const std::string &tuning : tunings) {
    add("packeted[" + tuning + "]", SPLA_FORMAT_PACKETED, tuning);
  }
  return contenders;
}

}  // namespace libspla::bench
