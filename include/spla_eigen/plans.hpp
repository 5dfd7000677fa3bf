// Part of spla_eigen.hpp: what the copies and transposes of an Operator share.
#ifndef LIBSPLA_SPLA_EIGEN_PLANS_HPP
#define LIBSPLA_SPLA_EIGEN_PLANS_HPP

#include <map>
#include <mutex>

#include "entries.hpp"
#include "staging.hpp"

namespace libspla::eigen {

struct Options {
  int32_t format = SPLA_FORMAT_AUTO;
  // update_values will be called. Without this, the first product after it plans again, once.
  bool updatable = false;
  // A square matrix with nonzero values on only one side of its diagonal is meant as it stands.
  bool may_be_triangular = false;
};

namespace detail {

template <class Scalar>
class Plans {
 public:
  Plans(const Context &context, Entries<Scalar> entries, const Options &options)
      : context_(context),
        options_(options),
        entries_(std::move(entries)),
        x_(context),
        y_(context) {
    entries_.refuse_half_filled(options_.may_be_triangular);
    check(spla_check_support(context.get(), options.format, TypeOf<Scalar>::value));
  }

  const Context &context() const { return context_; }
  const Entries<Scalar> &entries() const { return entries_; }
  int64_t updates() const { return updates_; }

  void update(Entries<Scalar> entries) {
    entries.require_pattern_of(entries_);
    entries.refuse_half_filled(options_.may_be_triangular);
    entries_ = std::move(entries);
    ++updates_;
    // Should one of them fail, none is left with old values.
    auto plans = std::exchange(plans_, {});
    if (!std::exchange(options_.updatable, true)) return;
    for (auto &keyed : plans) keyed.second->update_values(entries_.values());
    plans_ = std::move(plans);
  }

  std::shared_ptr<const Plan> vector_plan() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return plan_for(SPLA_OPERATION_PLAIN, 1, false);
  }

  // y = alpha op(A) x + beta y, for views of host memory.
  void multiply(int32_t operation, Scalar alpha, const spla_dense &x, Scalar beta,
                const spla_dense &y) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const spla_dense placed_x = x_.place(x, true), placed_y = y_.place(y, beta != Scalar(0));
    auto product = sized<spla_product>();
    product.x = &placed_x;
    product.y = &placed_y;
    product.alpha = &alpha;
    product.beta = &beta;
    plan_for(operation, x.columns, placed_x.row_stride == 1)->multiply(product);
    y_.fetch(y);
  }

 private:
  // An operation has one plan for vectors, and one that suits the first matrix that it met.
  std::shared_ptr<Plan> plan_for(int32_t operation, int64_t columns, bool column_major) {
    const std::pair key(operation, columns > 1);
    if (const auto found = plans_.find(key); found != plans_.end()) return found->second;
    auto options = sized<spla_plan_options>();
    options.operation = operation;
    options.format = options_.format;
    options.values = options_.updatable ? SPLA_VALUES_UPDATABLE : SPLA_VALUES_FIXED;
    options.dense_columns = columns;
    if (columns > 1 && column_major) options.flags = SPLA_OPTION_COLUMN_MAJOR;
    return plans_.emplace(key, std::make_shared<Plan>(entries_.to_matrix(context_), options))
        .first->second;
  }

  Context context_;
  Options options_;
  Entries<Scalar> entries_;
  int64_t updates_ = 0;

  std::mutex mutex_;  // Products are const, so several threads may ask for them.
  std::map<std::pair<int32_t, bool>, std::shared_ptr<Plan>> plans_;
  Stage<Scalar> x_, y_;
};

}  // namespace detail
}  // namespace libspla::eigen

#endif
