#include "bench/arena.hpp"

#include "tools/support/messages.hpp"

namespace libspla::bench {
namespace {

// Shows up any row that a product leaves unwritten. It is finite, since a peer may scale y by zero.
Values stale_result(const ValueType &type, int64_t elements) {
  Values y(elements * type.bytes);
  parallel_for(elements, [&](int64_t index) { type.store(y.data(), index, 12345.0); });
  return y;
}

}  // namespace

Arena::Arena(const Context &context, Timer &timer, const TypedMatrix &matrix,
             const Workload &workload)
    : context_(context),
      timer_(timer),
      workload_(workload),
      csr_bytes_(static_cast<double>(matrix.csr_bytes())),
      csr_bytes_read_(matrix.csr_bytes_read(workload)),
      reference_(matrix, workload),
      host_y_(stale_result(matrix.type, reference_.result_elements())),
      x_(context, reference_.x(), timer.stream()),
      left_(context, reference_.left(), timer.stream()),
      y_(context, host_y_.size(), timer.stream()),
      stale_y_(context, host_y_, timer.stream()) {}

Operands Arena::operands() {
  return {context_,
          timer_.stream(),
          workload_,
          x_.data(),
          left_.data(),
          y_.data(),
          reference_.result_elements()};
}

void Arena::measure(const Contender &contender, bool with_costs, Result &result) {
  try {
    check_and_time(contender, result);
    if (with_costs && result.is_ours && result.outcome == Outcome::right) {
      measure_costs(contender, result);
    }
  } catch (const std::exception &error) {
    const auto *refusal = dynamic_cast<const Error *>(&error);
    const bool inapplicable = refusal != nullptr && refusal->status() == SPLA_ERROR_UNSUPPORTED;
    result.outcome = inapplicable ? Outcome::skipped : Outcome::failed;
    result.detail = command::explain(error);
  }
}

void Arena::check_and_time(const Contender &contender, Result &result) {
  const Prepared prepared = contender.prepare();
  Timing timing;
  // Two checks tell a wrong product from scratch that one product spoils for the next. A peer gets
  // only the later, since checking a wide result takes longer than timing it.
  const bool is_ours = contender.role == Role::ours;
  std::optional<std::string> error;
  if (is_ours) error = find_error_after(prepared.multiply);
  if (!error) {
    error = find_error_after([&] {
      if (!is_ours) prepared.multiply();  // loads its kernels
      timing = timer_.time(prepared.multiply);
    });
    if (error && is_ours) *error += " (only once the product is repeated)";
  }
  if (error) {
    result.outcome = Outcome::wrong;
    result.detail = prepared.reason.empty() ? *error : *error + "; the plan: " + prepared.reason;
    return;
  }
  result.outcome = Outcome::right;
  result.detail = prepared.reason;
  result.format = prepared.format;
  result.time = timing.device;
  result.host_time = timing.host;
  result.plan_time = prepared.plan_seconds;
  result.plan_bytes = prepared.plan_bytes;
  result.plan_products = prepared.plan_seconds / timing.device;
  result.plan_over_csr = static_cast<double>(prepared.plan_bytes) / csr_bytes_;
  result.bytes_moved = prepared.matrix_bytes + dense_bytes();
}

void Arena::measure_costs(const Contender &contender, Result &result) {
  // On the CPU a planner's working arrays do not come from the allocator, so a count would mislead.
  if (context_.on_gpu()) {
    result.temporary_over_csr = static_cast<double>(contender.count_temporary_bytes()) / csr_bytes_;
  }
  const Updatable plan = contender.prepare_updatable();
  plan.update();  // keeps first-call costs from shrinking the batches
  const double update_time = timer_.time(plan.update).device;
  double product_time = 0;
  if (const auto error =
          find_error_after([&] { product_time = timer_.time(plan.multiply).device; })) {
    result.outcome = Outcome::wrong;
    result.detail = *error + " (only in an updatable plan, after an update)";
    return;
  }
  result.update_time = update_time;
  result.update_products = update_time / product_time;
}

std::optional<std::string> Arena::find_error_after(const std::function<void()> &work) {
  check(spla_copy(context_.get(), y_.data(), stale_y_.data(), y_.size(), timer_.stream()));
  work();
  y_.copy_to(host_y_.data());
  return reference_.find_error(host_y_);
}

}  // namespace libspla::bench
