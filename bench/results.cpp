#include "bench/results.hpp"

#include <algorithm>
#include <cmath>

namespace libspla::bench {
namespace {

using Group = std::vector<const Result *>;

enum class Worst { lowest, highest };

template <class Figure>
std::optional<Aggregate> aggregate(const Group &group, Figure Result::*member, Worst worst) {
  Aggregate total{0, 0, ""};
  double logarithms = 0;
  for (const Result *result : group) {
    const std::optional<double> figure = result->*member;
    if (result->outcome != Outcome::right || !figure) return std::nullopt;
    logarithms += std::log(*figure);
    const bool is_worse = worst == Worst::lowest ? *figure < total.worst : *figure > total.worst;
    if (is_worse || result == group.front()) total = {0, *figure, result->problem.name};
  }
  total.geometric_mean = std::exp(logarithms / static_cast<double>(group.size()));
  return total;
}

std::vector<Group> group_ours(const std::vector<Result> &results) {
  std::vector<Group> groups;
  for (const Result &result : results) {
    if (!result.is_ours) continue;
    const auto group = std::ranges::find_if(groups, [&](const Group &candidate) {
      const Result &first = *candidate.front();
      return first.problem.set == result.problem.set && first.problem.type == result.problem.type &&
             first.problem.transpose == result.problem.transpose &&
             first.problem.workload == result.problem.workload && first.method == result.method;
    });
    (group != groups.end() ? *group : groups.emplace_back()).push_back(&result);
  }
  return groups;
}

}  // namespace

std::vector<Summary> summarise(const std::vector<Result> &results) {
  std::vector<Summary> summaries;
  for (const Group &group : group_ours(results)) {
    const Result &first = *group.front();
    summaries.push_back({
        .set = first.problem.set,
        .type = first.problem.type,
        .transpose = first.problem.transpose,
        .workload = first.problem.workload,
        .method = first.method,
        .cases = static_cast<int>(group.size()),
        .right_cases =
            static_cast<int>(std::ranges::count(group, Outcome::right, &Result::outcome)),
        .versus_best = aggregate(group, &Result::versus_best, Worst::lowest),
        .versus_default = aggregate(group, &Result::versus_default, Worst::lowest),
        .bandwidth_share = aggregate(group, &Result::bandwidth_share, Worst::lowest),
        .over_floor = aggregate(group, &Result::over_floor, Worst::highest),
        .plan_products = aggregate(group, &Result::plan_products, Worst::highest),
        .plan_over_csr = aggregate(group, &Result::plan_over_csr, Worst::highest),
        .temporary_over_csr = aggregate(group, &Result::temporary_over_csr, Worst::highest),
        .update_products = aggregate(group, &Result::update_products, Worst::highest),
    });
  }
  return summaries;
}

}  // namespace libspla::bench
