// spla bench: turns the command line into the benchmark's settings.
#include <algorithm>
#include <charconv>

#include "bench/benchmark.hpp"
#include "tools/bench_workloads.hpp"
#include "tools/subcommands.hpp"
#include "tools/support/inputs.hpp"
#include "tools/support/names.hpp"

namespace libspla::command {
namespace {

// Reads "250000", "250k", "2.5M" or "2.5e6".
int64_t parse_entries(const std::string &text) {
  double count = 0;
  const char *end = text.data() + text.size();
  const std::string_view suffix(std::from_chars(text.data(), end, count).ptr, end);
  if (suffix == "k") {
    count *= 1e3;
  } else if (suffix == "M") {
    count *= 1e6;
  } else if (!suffix.empty()) {
    count = 0;
  }
  // The upper limit keeps offsets within the 32 bits that suit the peers best.
  if (count >= 1 && count <= 1e9) return static_cast<int64_t>(count);
  throw BadInput("--entries needs a count from 1 to 1000M, such as 500k or 2M, not '" + text + "'");
}

template <class Item>
void add_once(std::vector<Item> &items, const Item &item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
}

void add_generated(bench::Settings &settings, const std::string &list) {
  if (list.empty()) {
    const bool for_vectors = settings.workloads.front().is_spmv();
    for (const auto &generator : bench::generators()) {
      if (for_vectors ? generator.for_vectors : generator.for_blocks)
        add_once(settings.generated, &generator);
    }
    return;
  }
  for (const std::string &name : split_at_commas(list)) {
    add_once(settings.generated, &choose("generated matrix", name, bench::generators()));
  }
}

std::vector<bool> parse_transposes(const std::string &text) {
  if (text.empty()) return {true};
  if (text == "both") return {false, true};
  throw BadInput("--transpose takes no value or 'both', not '" + text + "'");
}

// Runs exactly the sets in `list`, whatever --tiled and --generated have asked for.
void select_sets(bench::Settings &settings, const std::string &list) {
  struct Set {
    const char *name;
    bool *is_chosen;
  };
  bool generated = settings.real = settings.tiled = false;
  const Set sets[] = {
      {"real", &settings.real}, {"generated", &generated}, {"tiled", &settings.tiled}};
  for (const std::string &name : split_at_commas(list)) *choose("set", name, sets).is_chosen = true;
  if ((settings.real || settings.tiled) && settings.files.empty()) {
    throw BadInput("the real and tiled sets need matrix files");
  }
  if (!settings.real && !settings.tiled) settings.files.clear();
  if (!generated) settings.generated.clear();
  if (generated && settings.generated.empty()) add_generated(settings, "");
}

// The options whose meaning depends on others, which may come later.
struct Deferred {
  std::vector<std::string> generated;
  std::optional<std::string> sets;
  WorkloadOptions workloads;
};

std::vector<Option> options_for(bench::Settings &settings, int32_t &device, Deferred &deferred) {
  return {
      {"generated", "NAMES", "run the generated set, or the named part of it",
       [&](const std::string &list) { deferred.generated.push_back(list); }, 0, true},
      switch_option("tiled", "also run each file repeated down the diagonal", settings.tiled),
      {"sets", "SETS", "run just these of real, generated, tiled",
       [&](const std::string &list) { deferred.sets = list; }},
      {"entries", "N", "size generated and tiled matrices to about N entries, as in 2M",
       [&](const std::string &text) { settings.entries = parse_entries(text); }},
      {"type", "TYPES", "any of " + list_names(value_types()),
       [&](const std::string &list) {
         for (const std::string &name : split_at_commas(list)) {
           add_once(settings.types, &choose("type", name, value_types()));
         }
       }},
      {"format", "FORMATS", "any of " + list_names(format_names),
       [&](const std::string &list) {
         for (const std::string &name : split_at_commas(list)) {
           add_once(settings.formats, choose("format", name, format_names).code);
         }
       }},
      {"transpose", "both", "multiply by the transpose, or by the matrix and by its transpose",
       [&](const std::string &text) { settings.transposes = parse_transposes(text); }, 0, true},
      {"columns", "N,...", "multiply by dense matrices of these widths (SpMM)",
       [&](const std::string &list) { deferred.workloads.columns = list; }},
      {"layout", "LAYOUTS", "of those matrices: row (default), column, or both with a comma",
       [&](const std::string &list) { deferred.workloads.layouts = list; }},
      switch_option("sddmm", "sample a product of two such matrices at A's entries instead",
                    deferred.workloads.sddmm),
      switch_option("costs", "also measure temporary memory and value updates", settings.costs),
      device_option(device),
      {"tuning", "K=V,...", "add a packeted plan made with SPLA_TUNING set to this; may repeat",
       [&](const std::string &text) { add_once(settings.tunings, text); }},
      switch_option("no-peers", "leave out cuSPARSE", settings.without_peers),
      switch_option("verbose", "show each plan's reason", settings.verbose),
      switch_option("json", "write JSON instead of a table", settings.json),
  };
}

}  // namespace

int run_bench(Arguments arguments) {
  bench::Settings settings;
  int32_t device = SPLA_DEVICE_AUTO;
  Deferred deferred;
  const std::string description =
      "Checks and times y = A x, beside cuSPARSE on a GPU. Separate the items of a list with\n"
      "commas. The generated matrices are\n" +
      list_names(bench::generators()) + ".";
  const auto files = parse(arguments, {"[A.mtx[.gz]...]", description.c_str(), 0, SIZE_MAX,
                                       options_for(settings, device, deferred)});
  if (!files) return 0;
  settings.files = *files;
  choose_workloads(deferred.workloads, settings);
  for (const std::string &list : deferred.generated) add_generated(settings, list);
  if (deferred.sets) select_sets(settings, *deferred.sets);
  if (settings.files.empty() && settings.tiled) throw BadInput("--tiled needs files to tile");
  if (settings.files.empty() && settings.generated.empty()) {
    throw BadInput("bench needs matrix files or --generated; see 'spla bench --help'");
  }
  return bench::run(open_device(device), settings) ? 0 : 1;
}

}  // namespace libspla::command
