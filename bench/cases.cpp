#include "bench/cases.hpp"

#include <algorithm>

#include "tools/support/inputs.hpp"
#include "tools/support/messages.hpp"

namespace libspla::bench {
namespace {

using command::value_type;
using command::ValueType;

constexpr int64_t entries_on_a_cpu = 25'000'000;
constexpr int64_t tiled_entries_on_a_gpu = 50'000'000;
constexpr int64_t entries_for_blocks = 10'000'000;  // in place of both, for SpMM and SDDMM

template <class Item>
std::vector<Item> given_or(const std::vector<Item> &given, std::initializer_list<Item> fallback) {
  return given.empty() ? std::vector<Item>(fallback) : given;
}

std::string case_name(const std::string &path) {
  std::string name = path.substr(path.find_last_of('/') + 1);
  for (const std::string_view suffix : {".gz", ".mtx"}) {
    if (name.size() > suffix.size() && name.ends_with(suffix)) {
      name.resize(name.size() - suffix.size());
    }
  }
  return name;
}

std::vector<Case> real_cases(const Context &context, const Settings &settings) {
  std::vector<Case> cases;
  for (const std::string &path : settings.files) {
    const Matrix matrix = command::read_input(context, path);
    const spla_matrix_info info = matrix.info();
    if (info.entries == 0) throw command::BadInput(path + " has no entries, so nothing to time");
    auto types = given_or(settings.types, {&value_type(info.type)});
    if (value_type(info.type).is_complex) {
      std::erase_if(types, [](const ValueType *type) { return !type->is_complex; });
    }
    if (types.empty()) {
      const std::string problem = path + " is complex, and --type names no complex type";
      if (settings.files.size() == 1) throw command::BadInput(problem);
      command::remark(problem + ": skipped");
      continue;
    }
    cases.push_back({"real", case_name(path), types,
                     given_or<int32_t>(settings.formats, {SPLA_FORMAT_AUTO, SPLA_FORMAT_CSR,
                                                          SPLA_FORMAT_COO, SPLA_FORMAT_PACKETED}),
                     [matrix] { return exported(matrix); }});
  }
  return cases;
}

}  // namespace

std::vector<Case> list_cases(const Context &context, const Settings &settings) {
  const std::vector<Case> real = real_cases(context, settings);
  std::vector<Case> cases = settings.real ? real : std::vector<Case>();

  std::optional<int64_t> entries = settings.entries;
  const bool for_vectors = settings.workloads.front().is_spmv();
  if (!entries && !context.on_gpu()) entries = for_vectors ? entries_on_a_cpu : entries_for_blocks;
  const int64_t tiled_entries =
      entries.value_or(for_vectors ? tiled_entries_on_a_gpu : entries_for_blocks);
  // Plans of large matrices take seconds, so these sets leave out the formats not asked for.
  const auto formats = given_or<int32_t>(settings.formats, {SPLA_FORMAT_AUTO});

  const auto types = given_or(settings.types, {&value_type(SPLA_TYPE_F64)});
  const bool is_complex = std::ranges::any_of(types, &ValueType::is_complex);
  for (const Generator *generator : settings.generated) {
    const double scale = entries ? static_cast<double>(*entries) / generator->full_entries : 1;
    cases.push_back({"generated", generator->name, types, formats,
                     [=] { return with_normal_values(generator->generate(scale), is_complex); }});
  }
  if (!settings.tiled) return cases;
  for (const Case &tile : real) {
    cases.push_back({"tiled", tile.name, tile.types, formats,
                     [=] { return tiled(tile.make(), tiled_entries); }});
  }
  return cases;
}

}  // namespace libspla::bench
