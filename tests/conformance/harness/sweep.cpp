#include "sweep.hpp"

#include <cstdlib>

namespace conformance {
namespace {

const Format kFormats[] = {
    {"auto", SPLA_FORMAT_AUTO, nullptr},
    {"csr", SPLA_FORMAT_CSR, nullptr},
    {"coo", SPLA_FORMAT_COO, nullptr},
    {"packeted", SPLA_FORMAT_PACKETED, nullptr},
    {"slices", SPLA_FORMAT_PACKETED, "encoding=slices"},
    {"wide", SPLA_FORMAT_PACKETED, "encoding=wide"},
    {"resident", SPLA_FORMAT_PACKETED, "encoding=resident"},
    {"mixed", SPLA_FORMAT_PACKETED, "encoding=mixed"},
    {"pieces", SPLA_FORMAT_PACKETED, "encoding=slices,piece_steps=4"},
    {"streaming", SPLA_FORMAT_PACKETED, "encoding=slices,latency_bound=0,slice_steps=24"},
    {"big wide", SPLA_FORMAT_PACKETED, "encoding=wide,latency_bound=0"},
    {"big resident", SPLA_FORMAT_PACKETED, "encoding=resident,latency_bound=0"},
    {"bundles", SPLA_FORMAT_PACKETED, "bundles=1,tall=0,lane_shift=3"},
    {"tall bundles", SPLA_FORMAT_PACKETED, "bundles=1,tall=1,clustered=1,piece_entries=12"},
    {"vendor", SPLA_FORMAT_VENDOR, nullptr}};

const char *const kOperationNames[] = {"A", "A^T", "A^H"};

bool includes(Formats formats, const Format &format) {
  switch (formats) {
    case Formats::own: return format.id != SPLA_FORMAT_VENDOR;
    case Formats::untuned: return format.tuning == nullptr;
    case Formats::unpacked: return format.id == SPLA_FORMAT_CSR || format.id == SPLA_FORMAT_COO;
    case Formats::only_auto: return format.id == SPLA_FORMAT_AUTO;
    default: return true;
  }
}

std::vector<Format> formats_in(const Scope &scope) {
  std::vector<Format> formats;
  for (const std::string &tuning : scope.tunings)
    formats.push_back({tuning.c_str(), SPLA_FORMAT_PACKETED, tuning.c_str()});
  if (!formats.empty()) return formats;
  for (const Format &format : kFormats) {
    if (includes(scope.formats, format)) formats.push_back(format);
  }
  return formats;
}

bool is_declined_by_vendor(const Format &format, spla_status status) {
  return format.id == SPLA_FORMAT_VENDOR &&
         (status == SPLA_ERROR_UNSUPPORTED || status == SPLA_ERROR_LIBRARY_ABSENT);
}

// For each back end and format, the first failure in full and the others by name.
class Report {
 public:
  void add(const Case &test, const char *message) {
    const std::string name =
        std::string(describe(test.type).name) + " " + kOperationNames[test.operation];
    std::string &line = lines_[std::string(test.backend.name()) + " " + test.format.name];
    line += line.empty() ? name + ": " + message : " | " + name;
  }

  void print() const {
    if (lines_.empty()) return;
    std::string text;
    for (const auto &[key, line] : lines_) text.append(key).append(" ").append(line).append("\n");
    FAIL_CHECK(text);
  }

 private:
  std::map<std::string, std::string> lines_;
};

void run(const Case &test, const std::function<void(const Case &)> &body, Report &report) {
  const spla_status support = spla_check_support(test.backend.context(), test.format.id, test.type);
  if (is_declined_by_vendor(test.format, support)) return;
  const Tuning tuning(test.format.tuning);
  try {
    body(test);
    SUCCEED();
  } catch (const Failure &failure) {
    if (!is_declined_by_vendor(test.format, failure.status)) report.add(test, failure.what());
  }
}

}  // namespace

void Tuning::set(const char *tuning) {
  if (tuning) {
    setenv("SPLA_TUNING", tuning, 1);
  } else {
    unsetenv("SPLA_TUNING");
  }
}

Problem::Problem(const Sample &sample, int32_t type, int32_t operation)
    : oracle(sample, type, operation),
      rows(oracle.rows()),
      columns(oracle.columns()),
      x(random_values(columns, 1)),
      y(random_values(rows, 2)),
      plain(oracle.product(x)),
      scaled(oracle.product(x, kAlpha, kBeta, y)) {}

Case Case::hinted(const Hint &other) const {
  Case result = *this;
  result.hint = other;
  return result;
}

spla_plan_options Case::options(int32_t values) const {
  auto options = blank<spla_plan_options>();
  options.operation = operation;
  options.format = format.id;
  options.values = values;
  options.dense_columns = hint.columns;
  options.flags = hint.flags;
  return options;
}

Plan Case::plan_of(const spla_matrix *other, int32_t values) const {
  return plan_of_kind(SPLA_KIND_MULTIPLY, other, values);
}

Plan Case::plan_of_kind(int32_t kind, const spla_matrix *other, int32_t values) const {
  spla_plan_options chosen = options(values);
  chosen.kind = kind;
  spla_plan *plan = nullptr;
  EXPECT_OK(spla_plan_create(other, &chosen, stream(), &plan));
  return Plan(plan);
}

Plan Case::plan_with(const std::string &more_tuning) const {
  const std::string both = format.tuning ? format.tuning + ("," + more_tuning) : more_tuning;
  const Tuning tuning(both.c_str(), format.tuning);
  return plan();
}

Plan Case::clone(const Plan &plan) const {
  spla_plan *clone = nullptr;
  EXPECT_OK(spla_plan_clone(plan.get(), stream(), &clone));
  return Plan(clone);
}

Dense Case::input(const Scalars &values, const Placement &placement) const {
  const auto count = static_cast<int64_t>(values.size());
  return Dense::input(backend, type, count / (placement.width * placement.batches), values,
                      placement);
}

Dense Case::random_input(int64_t rows, uint64_t seed, const Placement &placement) const {
  const Scalars values = random_values(rows * placement.width * placement.batches, seed);
  return Dense::input(backend, type, rows, values, placement);
}

Dense Case::output(const Scalars &values, const Placement &placement) const {
  return Dense::output(backend, type, problem.rows, values, placement);
}

Scalars Case::spmv(const Plan &plan, const Scalars &x, double alpha, double beta,
                   const Scalars &y) const {
  const Dense in = input(x);
  const Dense out = output(y);
  EXPECT_OK(spla_spmv(plan.get(), alpha, in.data(), beta, out.data(), stream()));
  return out.read();
}

void Case::check(const Plan &plan) const {
  expect_close(spmv(plan, problem.x), problem.plain);
  const Note note("with alpha and beta");
  expect_close(spmv(plan, problem.x, kAlpha, kBeta, problem.y), problem.scaled);
}

spla_plan_info info_of(const Plan &plan) {
  auto info = blank<spla_plan_info>();
  EXPECT_OK(spla_plan_get_info(plan.get(), &info));
  return info;
}

spla_product product_of(const Dense &x, const Dense &y) {
  auto product = blank<spla_product>();
  product.x = x.view();
  product.y = y.view();
  return product;
}

void sweep(const Sample &sample, const Scope &scope,
           const std::function<void(const Case &)> &body) {
  if (scope.only_gpu && !backends().back()->is_gpu()) return;
  INFO(sample.name);
  Report report;
  for (int32_t type : scope.types) {
    std::vector<Problem> problems;
    problems.reserve(scope.operations.size());
    for (int32_t operation : scope.operations) problems.emplace_back(sample, type, operation);
    for (Backend *backend : backends()) {
      if (scope.only_gpu && !backend->is_gpu()) continue;
      const Matrix matrix = Arrays(*backend, sample, type).make_matrix();
      for (size_t i = 0; i < problems.size(); ++i) {
        for (const Format &format : formats_in(scope)) {
          run({*backend, format, type, scope.operations[i], sample, matrix.get(), problems[i]},
              body, report);
        }
      }
    }
  }
  report.print();
}

void for_each_backend(const std::function<void(Backend &)> &body) {
  for (Backend *backend : backends()) {
    const Note note(backend->name());
    CHECK_NOTHROW(body(*backend));
  }
}

}  // namespace conformance
