#include "bench/benchmark.hpp"

#include <unistd.h>

#include <cstdio>

#include "bench/arena.hpp"
#include "bench/cases.hpp"
#include "bench/gpu/gpu.hpp"
#include "bench/report.hpp"
#include "tools/support/messages.hpp"
#include "tools/support/names.hpp"

namespace libspla::bench {
namespace {

// One line on a terminal, which is gone again before anything else is printed.
class Progress {
 public:
  explicit Progress(const std::string &text) { draw(text.substr(0, 79).c_str()); }
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() { draw(""); }

 private:
  static void draw(const char *text) {
    if (isatty(STDERR_FILENO) != 0) std::fprintf(stderr, "\r\033[K%s", text);
  }
};

template <class Work>
auto with_progress(const std::string &text, const Work &work) {
  const Progress progress(text);
  return work();
}

// The peers' times for one case; they run first.
struct PeerTimes {
  std::optional<double> best;
  std::optional<double> by_default;

  void record_or_compare(Role role, Result &result) {
    if (role == Role::ours) {
      if (best) result.versus_best = *best / result.time;
      if (by_default) result.versus_default = *by_default / result.time;
      return;
    }
    best = std::min(best.value_or(result.time), result.time);
    if (role == Role::default_peer) by_default = result.time;
  }
};

class Run {
 public:
  Run(const Context &context, const Settings &settings) : context_(context), settings_(settings) {
    const spla_context_info device = context.info();
    timer_ = context.on_gpu() ? make_graph_timer(device.gpu_index) : make_cpu_timer();
    if (context.on_gpu() && !settings.without_peers) load_peers();
    read_bandwidth_ =
        with_progress("measuring the bandwidth", [&] { return timer_->measure_read_bandwidth(); });
    const RunInfo info{device.name, device.threads, context.on_gpu(),
                       peers_.name, settings.costs, read_bandwidth_};
    report_ = settings.json ? start_json(info) : start_table(info, settings.verbose);
    std::fflush(stdout);
  }

  // `position` leads each line of progress.
  void run_case(const Case &subject, const std::string &position) {
    const std::string label = position + subject.name;
    const HostMatrix matrix = with_progress(label + ": making the matrix", subject.make);
    void *stream = timer_->stream();
    const PlacedPattern pattern(context_, matrix, stream);
    std::optional<HostMatrix> transpose;
    std::optional<PlacedPattern> transposed_pattern;
    if (std::ranges::count(settings_.transposes, true) > 0) {
      transpose = with_progress(label + ": transposing", [&] { return transposed(matrix); });
      transposed_pattern.emplace(context_, *transpose, stream);
    }
    for (const ValueType *type : subject.types) {
      const PlacedMatrix given(context_, pattern, *type, stream);
      for (const bool is_transposed : settings_.transposes) {
        std::optional<PlacedMatrix> stored_transpose;
        if (is_transposed) stored_transpose.emplace(context_, *transposed_pattern, *type, stream);
        for (const Workload &workload : settings_.workloads) {
          const CaseInfo problem{subject.set,
                                 subject.name,
                                 type->name,
                                 is_transposed,
                                 workload,
                                 matrix.pattern.rows,
                                 matrix.pattern.columns,
                                 matrix.pattern.entries()};
          compete(problem, subject.formats, given, stored_transpose ? *stored_transpose : given,
                  label + " " + type->name + ": ");
        }
      }
    }
  }

  // A case that cannot be set up counts against each of its summaries, and the run goes on.
  void fail_case(const Case &subject, const std::string &message) {
    for (const ValueType *type : subject.types) {
      for (const int32_t format : subject.formats) {
        for (const bool is_transposed : settings_.transposes) {
          for (const Workload &workload : settings_.workloads) {
            Result result;
            result.problem = {
                subject.set, subject.name, type->name, is_transposed, workload, 0, 0, 0};
            result.method = command::name_of(command::format_names, format);
            result.is_ours = true;
            result.detail = message;
            publish(result);
          }
        }
      }
    }
  }

  bool finish() {
    report_->finish(summarise(results_));
    return std::ranges::none_of(results_, [](const Result &result) {
      return result.outcome == Outcome::wrong || result.outcome == Outcome::failed;
    });
  }

 private:
  void load_peers() {
    try {
      peers_ = with_progress("loading cuSPARSE", [&] { return load_cusparse(timer_->stream()); });
    } catch (const Error &error) {
      command::remark(std::string("no comparison with cuSPARSE: ") + error.what());
    }
  }

  // We are handed the matrix as given; the peers and the reference get the operator as stored.
  void compete(const CaseInfo &problem, const std::vector<int32_t> &formats,
               const PlacedMatrix &given, const PlacedMatrix &stored, const std::string &label) {
    Arena arena = with_progress(label + "the reference", [&] {
      return Arena(context_, *timer_, stored.host, problem.workload);
    });
    PeerTimes peer_times;
    const auto measure_all = [&](const std::vector<Contender> &contenders) {
      for (const Contender &contender : contenders) {
        Result result;
        result.problem = problem;
        result.method = contender.method;
        result.is_ours = contender.role == Role::ours;
        with_progress(label + contender.method,
                      [&] { arena.measure(contender, settings_.costs, result); });
        if (result.outcome == Outcome::right) {
          result.bandwidth_share =
              static_cast<double>(result.bytes_moved) / result.time / read_bandwidth_;
          result.floor_time = static_cast<double>(arena.floor_bytes()) / read_bandwidth_;
          result.over_floor = result.time / result.floor_time;
          peer_times.record_or_compare(contender.role, result);
        }
        publish(result);
      }
    };
    if (peers_.contenders) measure_all(peers_.contenders(stored, arena.operands()));
    const int32_t operation = problem.transpose ? SPLA_OPERATION_TRANSPOSE : SPLA_OPERATION_PLAIN;
    measure_all(our_contenders(given, arena.operands(), operation, formats, settings_.tunings));
  }

  void publish(const Result &result) {
    results_.push_back(result);
    report_->add(result);
    std::fflush(stdout);
  }

  const Context &context_;
  const Settings &settings_;
  std::unique_ptr<Timer> timer_;
  Peers peers_;
  double read_bandwidth_ = 0;
  std::unique_ptr<Report> report_;
  std::vector<Result> results_;
};

}  // namespace

bool run(const Context &context, const Settings &settings) {
  for (const int32_t format : settings.formats) {
    check(spla_check_support(context.get(), format, SPLA_TYPE_F64));
  }
  const std::vector<Case> cases = list_cases(context, settings);
  Run run(context, settings);
  for (size_t index = 0; index < cases.size(); ++index) {
    try {
      run.run_case(cases[index], command::formatted("[%zu/%zu] ", index + 1, cases.size()));
    } catch (const std::exception &error) {
      run.fail_case(cases[index], command::explain(error));
    }
  }
  return run.finish();
}

}  // namespace libspla::bench
