// libspla's own contenders, through the public interface.
#include <cstdlib>
#include <optional>

#include "bench/contender.hpp"
#include "bench/timer.hpp"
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

Matrix borrow(const TypedMatrix &matrix, const Operands &operands) {
  const Pattern &pattern = matrix.pattern;
  spla_sparse csr = csr_view<int32_t, int32_t, double>(pattern.rows, pattern.columns,
                                                       pattern.entries(), pattern.offsets.data(),
                                                       pattern.column_indices.data(), nullptr);
  csr.flags = SPLA_SPARSE_BORROW;
  csr.type = matrix.type.code;
  csr.values = matrix.values.data();
  return Matrix::from_csr(operands.context, csr, operands.stream);
}

Prepared prepare(const TypedMatrix &matrix, const Operands &operands, int32_t operation,
                 int32_t format) {
  auto options = sized<spla_plan_options>();
  options.operation = operation;
  options.format = format;
  const Matrix borrowed = borrow(matrix, operands);
  std::shared_ptr<Plan> plan;
  const double seconds =
      seconds_for([&] { plan = std::make_shared<Plan>(borrowed, options, operands.stream); });

  const spla_plan_info info = plan->info();
  const bool reads_in_place = (info.flags & SPLA_PLAN_USES_MATRIX) != 0;
  return {
      .multiply = [plan, operands] { plan->spmv(1, operands.x, 0, operands.y, operands.stream); },
      .plan_seconds = seconds,
      .plan_bytes = info.bytes,
      .matrix_bytes = info.bytes + (reads_in_place ? matrix.csr_bytes() : 0),
      .format = command::name_of(command::format_names, info.format),
      .reason = info.reason,
  };
}

}  // namespace

std::vector<Contender> our_contenders(const TypedMatrix &matrix, const Operands &operands,
                                      int32_t operation, const std::vector<int32_t> &formats,
                                      const std::vector<std::string> &tunings) {
  std::vector<Contender> contenders;
  contenders.reserve(formats.size() + tunings.size());
  for (const int32_t format : formats) {
    contenders.push_back({command::name_of(command::format_names, format), Role::ours,
                          [=, &matrix] { return prepare(matrix, operands, operation, format); }});
  }
  for (const std::string &tuning : tunings) {
    contenders.push_back({"packeted[" + tuning + "]", Role::ours, [=, &matrix] {
                            const ScopedTuning scope(tuning);
                            return prepare(matrix, operands, operation, SPLA_FORMAT_PACKETED);
                          }});
  }
  return contenders;
}

}  // namespace libspla::bench
