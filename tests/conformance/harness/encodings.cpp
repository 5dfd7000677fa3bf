#include "encodings.hpp"

#include <limits>
#include <set>

namespace conformance {
namespace {

using Names = std::set<std::string>;

bool has(const std::string &whole, const std::string &part) {
  return whole.find(part) != std::string::npos;
}

Names forced_by(const std::string &tuning) {
  if (has(tuning, "bundles=1")) return {"bundles"};
  if (has(tuning, "encoding=mixed")) return {"slices", "resident x", "wide"};
  if (has(tuning, "encoding=resident")) return {"resident x"};
  return {has(tuning, "encoding=wide") ? "wide" : "slices"};
}

}  // namespace

std::string large(const std::string &encoding_and_settings) {
  return "latency_bound=0,encoding=" + encoding_and_settings;
}

std::string small(const std::string &encoding_and_settings) {
  return "latency_bound=1,encoding=" + encoding_and_settings;
}

std::vector<std::string> lane_for_each_row() {
  return {large("slices,slice_steps=15"), small("slices,slice_steps=15")};
}

std::vector<std::string> each_encoding(const std::string &settings) {
  const std::string more = settings.empty() ? "" : "," + settings;
  return {large("slices,slice_steps=15" + more), large("resident" + more), large("wide" + more)};
}

bool is_large(const Case &test) { return has(test.format.tuning, "latency_bound=0"); }

std::vector<spla_plan_part> parts_of(const Plan &plan) {
  std::vector<spla_plan_part> parts(info_of(plan).parts, blank<spla_plan_part>());
  for (size_t index = 0; index < parts.size(); ++index)
    EXPECT_OK(spla_plan_get_part(plan.get(), static_cast<int64_t>(index), &parts[index]));
  return parts;
}

Plan forced_plan(const Case &test, int32_t values) {
  Plan plan = test.plan(values);
  const Note note(info_of(plan).reason);
  Names used;
  for (const spla_plan_part &part : parts_of(plan)) used.insert(part.encoding);
  EXPECT(used == forced_by(test.format.tuning));
  for (const std::string &name : used) expect_reason_has(plan, name);
  return plan;
}

bool reason_has(const Plan &plan, const std::string &text) {
  return has(info_of(plan).reason, text);
}

void expect_reason_has(const Plan &plan, const std::string &text) {
  const std::string reason = info_of(plan).reason;
  if (!has(reason, text)) throw Failure("the reason \"" + reason + "\" lacks \"" + text + "\"");
}

void expect_slots(const Plan &plan, int64_t slots, int64_t entries) {
  const int64_t percent = (200 * (slots - entries) + entries) / (2 * entries);
  expect_reason_has(plan, "padding " + std::to_string(percent) + "%");
}

void expect_value_code(const Plan &plan, const std::string &description) {
  const std::string reason = info_of(plan).reason;
  const size_t comma = reason.find(", ", reason.find("padding"));
  if ((comma == std::string::npos ? "" : reason.substr(comma + 2)) != description)
    throw Failure("the values in \"" + reason + "\" are not \"" + description + "\"");
}

int64_t packets_in(const Plan &plan) {
  expect_reason_has(plan, "100% in ");
  const std::string reason = info_of(plan).reason;
  return std::stoll(reason.substr(reason.find("% in ") + 5));
}

Bytes checked_bits(const Case &test, const Plan &plan) {
  const Dense x = test.input(test.problem.x);
  const Dense y = test.output();
  EXPECT_OK(spla_spmv(plan.get(), 1, x.data(), 0, y.data(), test.stream()));
  expect_close(y.read(), test.problem.plain);
  return y.bits();
}

void check_padding(const Case &test, const Plan &plan) {
  const Note note("with Inf and NaN in x");
  const std::vector<int64_t> &columns = test.sample.column_indices;
  Scalars x(test.problem.columns, std::numeric_limits<double>::quiet_NaN());
  for (int64_t column : columns) x[column] = test.problem.x[column];
  for (int64_t column : {columns.front(), columns[columns.size() / 2], columns.back()})
    x[column] = std::numeric_limits<double>::infinity();
  expect_close(test.spmv(plan, x), test.problem.oracle.product(x));
}

}  // namespace conformance
