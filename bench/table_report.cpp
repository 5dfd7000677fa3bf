// The report for people: a block of lines for each case and type, then the summary.
#include <algorithm>
#include <array>
#include <cstdio>

#include "bench/report.hpp"
#include "tools/support/messages.hpp"

namespace libspla::bench {
namespace {

using command::formatted;
using command::with_commas;

std::string as_ratio(double figure) { return formatted("%.2fx", figure); }
std::string as_count(double figure) { return formatted(figure < 100 ? "%.1f" : "%.0f", figure); }
std::string as_percentage(double figure) { return formatted("%.0f%%", 100 * figure); }

std::string describe(const std::optional<Aggregate> &figure, std::string (*spell)(double)) {
  if (!figure) return "-";
  return spell(figure->geometric_mean) + " (" + spell(figure->worst) + " " + figure->worst_case +
         ")";
}

std::string describe_worst(const std::optional<Aggregate> &figure, std::string (*spell)(double)) {
  return figure ? spell(figure->worst) + " " + figure->worst_case : "-";
}

std::string describe(const Workload &workload) {
  if (workload.is_spmv()) return "";
  return formatted(", %s with %s %s columns", workload.is_sddmm() ? "SDDMM" : "SpMM",
                   with_commas(workload.width).c_str(), workload.layout_name());
}

class TableReport final : public Report {
 public:
  TableReport(const RunInfo &run, bool with_reasons) : run_(run), with_reasons_(with_reasons) {
    std::printf("On the %s, %d host threads; read bandwidth %.1f GB/s%s%s\n", run.device.c_str(),
                run.threads, run.read_bandwidth / 1e9, has_peers() ? "; peers from " : "",
                run.peers.c_str());
  }

  void add(const Result &result) override {
    with_floor_ = !result.problem.workload.is_spmv();
    print_heading(result.problem);
    if (result.outcome != Outcome::right) {
      const char *word = result.outcome == Outcome::wrong ? "WRONG" : "FAILED";
      std::printf("  %-22s %s: %s\n", result.method.c_str(),
                  result.outcome == Outcome::skipped ? "skipped" : word, result.detail.c_str());
      return;
    }
    print_line({
        .method = result.method == "auto" ? "auto: " + result.format : result.method,
        .check = "ok",
        .time = formatted("%.2f", result.time * 1e6),
        .versus_best = result.versus_best ? as_ratio(*result.versus_best) : "",
        .versus_default = result.versus_default ? as_ratio(*result.versus_default) : "",
        .share = as_percentage(result.bandwidth_share),
        .floor = formatted("%.2f", result.floor_time * 1e6),
        .over_floor = as_ratio(result.over_floor),
        .host_time = formatted("%.1f", result.host_time * 1e6),
        .plan_time = formatted("%.2f", result.plan_time * 1e3),
        .plan_products = as_count(result.plan_products),
        .plan_bytes = command::in_byte_units(result.plan_bytes),
        .plan_over_csr = as_ratio(result.plan_over_csr),
        .temporary = result.temporary_over_csr ? as_ratio(*result.temporary_over_csr) : "",
        .update = result.update_products ? as_count(*result.update_products) : "",
    });
    if (with_reasons_ && !result.detail.empty()) std::printf("      %s\n", result.detail.c_str());
  }

  void finish(const std::vector<Summary> &summaries) override {
    if (summaries.empty()) return;
    for (const Summary &summary : summaries) {
      summary_method_width_ =
          std::max(summary_method_width_, static_cast<int>(summary.method.size()));
      summary_set_width_ = std::max(summary_set_width_, static_cast<int>(set_of(summary).size()));
    }
    std::puts("\nGeometric means (and the worst case)");
    print_summary_line("set", "type", "method", "right", "vs best", "vs default", "bandwidth",
                       "of floor");
    for (const Summary &summary : summaries) {
      print_summary_line(
          set_of(summary), summary.type, summary.method,
          formatted("%d/%d", summary.right_cases, summary.cases),
          describe(summary.versus_best, as_ratio), describe(summary.versus_default, as_ratio),
          describe(summary.bandwidth_share, as_percentage), describe(summary.over_floor, as_ratio));
    }
    print_worst_costs(summaries);
  }

 private:
  struct Line {
    std::string method, check, time, versus_best, versus_default, share, floor, over_floor,
        host_time, plan_time, plan_products, plan_bytes, plan_over_csr, temporary, update;
  };

  bool has_peers() const { return !run_.peers.empty(); }

  static std::string set_of(const Summary &summary) {
    const Workload &workload = summary.workload;
    const std::string set = summary.transpose ? summary.set + " A^T" : summary.set;
    if (workload.is_spmv()) return set;
    return set + ", " + with_commas(workload.width) + " " + workload.layout_name();
  }

  void print_heading(const CaseInfo &problem) {
    const std::string heading =
        formatted("%s (%s), %s%s%s: %s x %s, %s entries", problem.name.c_str(), problem.set.c_str(),
                  problem.type.c_str(), problem.transpose ? ", transposed" : "",
                  describe(problem.workload).c_str(), with_commas(problem.rows).c_str(),
                  with_commas(problem.columns).c_str(), with_commas(problem.entries).c_str());
    if (heading == heading_) return;
    heading_ = heading;
    std::printf("\n%s\n", heading.c_str());
    print_line({"method", "check", "time us", "vs best", "vs default", "bandwidth", "floor us",
                "of floor", "host us", "plan ms", "products", "plan size", "of CSR", "temporary",
                "update"});
  }

  void print_line(const Line &line) const {
    std::printf("  %-22s %-5s %9s", line.method.c_str(), line.check.c_str(), line.time.c_str());
    if (has_peers())
      std::printf(" %8s %10s", line.versus_best.c_str(), line.versus_default.c_str());
    std::printf(" %10s", line.share.c_str());
    if (with_floor_) std::printf(" %9s %8s", line.floor.c_str(), line.over_floor.c_str());
    if (run_.on_gpu) std::printf(" %8s", line.host_time.c_str());
    std::printf(" %8s %8s %10s %7s", line.plan_time.c_str(), line.plan_products.c_str(),
                line.plan_bytes.c_str(), line.plan_over_csr.c_str());
    if (!line.temporary.empty() && run_.with_costs && run_.on_gpu)
      std::printf(" %9s", line.temporary.c_str());
    if (!line.update.empty() && run_.with_costs) std::printf(" %7s", line.update.c_str());
    std::puts("");
  }

  void print_worst_costs(const std::vector<Summary> &summaries) const {
    const auto print = [&](const std::array<std::string, 7> &cells) {
      std::printf("  %-*s %-10s %-*s %-25s", summary_set_width_, cells[0].c_str(), cells[1].c_str(),
                  summary_method_width_, cells[2].c_str(), cells[3].c_str());
      std::printf(run_.with_costs ? " %-25s" : " %s", cells[4].c_str());
      if (run_.with_costs) std::printf(" %-25s %s", cells[5].c_str(), cells[6].c_str());
      std::puts("");
    };
    std::puts("\nWorst costs");
    print({"set", "type", "method", "planning, in products", "plan, of CSR", "temporary, of CSR",
           "update, in products"});
    for (const Summary &summary : summaries) {
      print({set_of(summary), summary.type, summary.method,
             describe_worst(summary.plan_products, as_count),
             describe_worst(summary.plan_over_csr, as_ratio),
             describe_worst(summary.temporary_over_csr, as_ratio),
             describe_worst(summary.update_products, as_count)});
    }
  }

  void print_summary_line(const std::string &set, const std::string &type,
                          const std::string &method, const std::string &right,
                          const std::string &versus_best, const std::string &versus_default,
                          const std::string &share, const std::string &over_floor) const {
    std::printf("  %-*s %-10s %-*s %-6s", summary_set_width_, set.c_str(), type.c_str(),
                summary_method_width_, method.c_str(), right.c_str());
    if (has_peers()) std::printf(" %-27s %-27s", versus_best.c_str(), versus_default.c_str());
    if (with_floor_) std::printf(" %-27s", over_floor.c_str());
    std::printf(" %s\n", share.c_str());
  }

  RunInfo run_;
  bool with_reasons_;
  bool with_floor_ = false;
  std::string heading_;
  int summary_set_width_ = 13;
  int summary_method_width_ = 8;
};

}  // namespace

std::unique_ptr<Report> start_table(const RunInfo &run, bool with_reasons) {
  return std::make_unique<TableReport>(run, with_reasons);
}

}  // namespace libspla::bench
