// The report for programs: one JSON document, with a line for each result so that a run that is
// cut short still leaves its figures.
#include <cmath>
#include <cstdio>
#include <utility>

#include "bench/report.hpp"
#include "tools/support/messages.hpp"

namespace libspla::bench {
namespace {

using Fields = std::vector<std::pair<const char *, std::string>>;

std::string text(const std::string &value) {
  std::string quoted = "\"";
  for (const char letter : value) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    const bool is_control = static_cast<unsigned char>(letter) < 0x20;
    quoted += is_control ? command::formatted("\\u%04x", letter) : std::string(1, letter);
  }
  return quoted + '"';
}

std::string number(std::optional<double> value) {
  return value && std::isfinite(*value) ? command::formatted("%.6g", *value) : "null";
}

std::string truth(bool value) { return value ? "true" : "false"; }

std::string object(const Fields &fields) {
  std::string members;
  for (const auto &[key, value] : fields) {
    members += (members.empty() ? "" : ", ") + text(key) + ": " + value;
  }
  return "{" + members + "}";
}

std::string aggregate(const std::optional<Aggregate> &figure) {
  if (!figure) return "null";
  return object({{"geometric_mean", number(figure->geometric_mean)},
                 {"worst", number(figure->worst)},
                 {"worst_case", text(figure->worst_case)}});
}

const char *outcome_name(Outcome outcome) {
  switch (outcome) {
    case Outcome::right: return "ok";
    case Outcome::wrong: return "wrong";
    case Outcome::skipped: return "skipped";
    default: return "failed";
  }
}

// Only SpMM and SDDMM have these fields.
void add_workload(Fields &fields, const Workload &workload) {
  fields.insert(fields.end(), {{"product", text(workload.is_sddmm() ? "sddmm" : "spmm")},
                               {"dense_columns", std::to_string(workload.width)},
                               {"layout", text(workload.layout_name())}});
}

class JsonReport final : public Report {
 public:
  explicit JsonReport(const RunInfo &run) {
    const std::string description = object({
        {"device", text(run.device)},
        {"threads", std::to_string(run.threads)},
        {"peers", run.peers.empty() ? "null" : text(run.peers)},
        {"read_bytes_per_second", number(run.read_bandwidth)},
    });
    std::printf("{\"run\": %s,\n\"results\": [\n", description.c_str());
  }

  void add(const Result &result) override {
    const CaseInfo &problem = result.problem;
    Fields fields = {
        {"set", text(problem.set)},
        {"case", text(problem.name)},
        {"type", text(problem.type)},
        {"transpose", truth(problem.transpose)},
        {"rows", std::to_string(problem.rows)},
        {"columns", std::to_string(problem.columns)},
        {"entries", std::to_string(problem.entries)},
        {"method", text(result.method)},
        {"ours", truth(result.is_ours)},
        {"check", text(outcome_name(result.outcome))},
        {"detail", text(result.detail)},
    };
    if (result.outcome == Outcome::right) {
      fields.insert(fields.end(), {
                                      {"format", text(result.format)},
                                      {"seconds", number(result.time)},
                                      {"host_seconds", number(result.host_time)},
                                      {"plan_seconds", number(result.plan_time)},
                                      {"plan_bytes", std::to_string(result.plan_bytes)},
                                      {"plan_products", number(result.plan_products)},
                                      {"plan_over_csr", number(result.plan_over_csr)},
                                      {"bytes_moved", std::to_string(result.bytes_moved)},
                                      {"bandwidth_share", number(result.bandwidth_share)},
                                      {"versus_best", number(result.versus_best)},
                                      {"versus_default", number(result.versus_default)},
                                      {"temporary_over_csr", number(result.temporary_over_csr)},
                                      {"update_seconds", number(result.update_time)},
                                      {"update_products", number(result.update_products)},
                                  });
    }
    if (!problem.workload.is_spmv()) {
      add_workload(fields, problem.workload);
      if (result.outcome == Outcome::right) {
        fields.emplace_back("floor_seconds", number(result.floor_time));
        fields.emplace_back("over_floor", number(result.over_floor));
      }
    }
    print_element(fields);
  }

  void finish(const std::vector<Summary> &summaries) override {
    std::puts("],\n\"summary\": [");
    list_is_empty_ = true;
    for (const Summary &summary : summaries) {
      Fields fields = {
          {"set", text(summary.set)},
          {"type", text(summary.type)},
          {"transpose", truth(summary.transpose)},
          {"method", text(summary.method)},
          {"cases", std::to_string(summary.cases)},
          {"right_cases", std::to_string(summary.right_cases)},
          {"versus_best", aggregate(summary.versus_best)},
          {"versus_default", aggregate(summary.versus_default)},
          {"bandwidth_share", aggregate(summary.bandwidth_share)},
          {"plan_products", aggregate(summary.plan_products)},
          {"plan_over_csr", aggregate(summary.plan_over_csr)},
          {"temporary_over_csr", aggregate(summary.temporary_over_csr)},
          {"update_products", aggregate(summary.update_products)},
      };
      if (!summary.workload.is_spmv()) {
        add_workload(fields, summary.workload);
        fields.emplace_back("over_floor", aggregate(summary.over_floor));
      }
      print_element(fields);
    }
    std::puts("]}");
  }

 private:
  // The comma leads, so that each line is whole before the progress line may overwrite it.
  void print_element(const Fields &fields) {
    std::printf("%c%s\n", std::exchange(list_is_empty_, false) ? ' ' : ',', object(fields).c_str());
  }

  bool list_is_empty_ = true;
};

}  // namespace

std::unique_ptr<Report> start_json(const RunInfo &run) { return std::make_unique<JsonReport>(run); }

}  // namespace libspla::bench
