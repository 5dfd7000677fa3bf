#include "bench/results.hpp"

#include <algorithm>
#include <cmath>

namespace libspla::bench {
namespace {

using Group = std::vector<const Result *>;

template <class Figure>
std::optional<Aggregate> aggregate(const Group &group, Figure Result::*member) {
  Aggregate total{0, INFINITY, ""};
  double logarithms = 0;
  for (const Result *result : group) {
    const std::optional<double> figure = result->*member;
    if (result->outcome != Outcome::right || !figure) return std::nullopt;
    logarithms += std::log(*figure);
    if (*figure < total.worst) total = {0, *figure, result->problem.name};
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
             first.method == result.method;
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
        .method = first.method,
        .cases = static_cast<int>(group.size()),
        .right_cases =
            static_cast<int>(std::ranges::count(group, Outcome::right, &Result::outcome)),
        .versus_best = aggregate(group, &Result::versus_best),
        .versus_default = aggregate(group, &Result::versus_default),
        .bandwidth_share = aggregate(group, &Result::bandwidth_share),
    });
  }
  return summaries;
}

}  // namespace libspla::bench
