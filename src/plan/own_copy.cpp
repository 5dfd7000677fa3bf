// In this order: sort the entries, build the format's layout and a map from its slots to the
// caller's values, store the values through that map, and keep the map unless they are fixed.
#include "plan/own_copy.hpp"

#include "formats/ordered_copy.hpp"
#include "formats/sorted_rows.hpp"
#include "packeted/bundles/planner.hpp"
#include "packeted/planner.hpp"
#include "packeted/value_coding.hpp"
#include "support/types.hpp"

namespace libspla::core {
namespace {

class CopyPlanner {
 public:
  CopyPlanner(const Matrix &matrix, PlanData &plan)
      : plan_(plan),
        backend_(plan.context->compute()),
        given_(matrix.view()),
        passing_(backend_, plan.storage.stream()),
        runner_(backend_, plan.storage.stream()) {}

  // The CPU sorts by counting, which suits a few threads better than the steps' sort does.
  void plan() {
    Context &context = *plan_.context;
    const bool transpose = plan_.options.operation != SPLA_OPERATION_PLAIN;
    if (!context.has_gpu()) {
      make_kernel(sort_rows(given_, transpose, context.pool()).view(), false);
    } else if (given_.is_bsr()) {
      plan_from_blocks(transpose);
    } else {
      const OrderedCopy copy(runner_, context.host(), given_, transpose,
                             is_packeted() ? nullptr : &plan_.storage);
      make_kernel(copy.rows(), copy.was_sorted());
    }
    if (!has_values_) store_values(map_);
    if (!has_fixed_values()) plan_.map = {map_, order_tiles()};
    backend_.synchronize(runner_.stream());
  }

 private:
  bool is_packeted() const { return plan_.options.format == SPLA_FORMAT_PACKETED; }
  bool has_fixed_values() const { return plan_.options.values == SPLA_VALUES_FIXED; }
  Storage &map_storage() { return has_fixed_values() ? passing_ : plan_.map_storage; }

  // The host expands the blocks into entries as it sorts them.
  void plan_from_blocks(bool transpose) {
    Context &context = *plan_.context;
    SparseView structure = given_;
    structure.values = nullptr;
    const HostArrays host(context, structure, runner_.stream());
    const SortedRows sorted = sort_rows(host.view(), transpose, context.pool());
    const auto upload = [&](const auto &array) {
      return runner_.upload(array.data(), std::ssize(array));
    };
    const Temporary<int64_t> offsets = upload(sorted.offsets), sources = upload(sorted.sources);
    const Temporary<int32_t> indices = upload(sorted.indices);
    OrderedRows rows = sorted.view();
    rows.offsets.data = offsets.data();
    rows.indices.data = indices.data();
    rows.sources.data = sources.data();
    make_kernel(rows, false);
  }

  // Host values are uploaded late, so that they add nothing to the sort's memory.
  UntypedValues values_to_hand() {
    ValueSource source = plan_.rule;
    source.values = given_.values;
    if (plan_.context->has_gpu() && !given_.on_device && given_.values != nullptr) {
      if (uploaded_values_.data() == nullptr) {
        uploaded_values_ = runner_.upload(static_cast<const char *>(given_.values),
                                          given_.entries * type_bytes(plan_.type));
      }
      source.values = uploaded_values_.data();
    }
    return {source, plan_.type};
  }

  void store_values(IndexArray map) {
    has_values_ = true;
    if (plan_.options.values == SPLA_VALUES_EXTERNAL || coding_.code() == ValueCode::single) return;
    plan_.own_values = coding_.store(runner_, values_to_hand(), map, plan_.slots, plan_.storage);
    uploaded_values_ = {};
  }

  // It matters where a transpose scatters the sources over more than the cache holds.
  const uint32_t *order_tiles() {
    constexpr int64_t least_slots = 1 << 20;
    if (plan_.slots < least_slots || !plan_.context->has_gpu()) return nullptr;
    const int64_t tiles = divide_up(plan_.slots, ValueMap::tile);
    Temporary<uint64_t> keys(runner_, tiles);
    Temporary<uint64_t> spare(runner_, tiles);
    runner_.run(tiles, KeyMapTiles{map_, plan_.slots, keys.data()});
    runner_.sort(keys, spare, tiles, 32, 64);
    auto *order = plan_.map_storage.allocate_array<uint32_t>(tiles);
    runner_.run(tiles, KeepLowBits{keys.data(), UINT32_MAX, order});
    return order;
  }

  void make_kernel(const OrderedRows &rows, bool has_columns) {
    plan_.entries = rows.entries;
    if (is_packeted()) {
      make_packets(rows);
      return;
    }
    plan_.slots = rows.entries;
    if (has_fixed_values()) {
      store_values(rows.sources);
    } else {
      const IndexTarget map = plan_.map_storage.allocate_indices(rows.entries, given_.entries);
      runner_.run(rows.entries, WriteSources{rows, map});
      map_ = map.view();
    }
    const IndexArray columns =
        has_columns ? rows.indices : copy_indices(rows.indices, rows.entries, rows.columns);
    if (plan_.options.format == SPLA_FORMAT_COO) {
      plan_.kernel = backend_.coo_kernel(as_coo(rows, columns), plan_.type,
                                         plan_.options.dense_hint(), plan_.storage);
      return;
    }
    const CsrView csr{rows.rows, rows.columns, rows.entries,
                      copy_indices(rows.offsets, rows.rows + 1, rows.entries), columns};
    backend_.synchronize(runner_.stream());
    plan_.kernel =
        plan_.options.format == SPLA_FORMAT_VENDOR
            ? backend_.vendor_kernel(csr, plan_.type)
            : backend_.csr_kernel(csr, plan_.type, plan_.options.dense_hint(), plan_.storage);
  }

  IndexArray copy_indices(IndexArray source, int64_t count, int64_t largest) {
    const IndexTarget copy = plan_.storage.allocate_indices(count, largest);
    backend_.copy_indices(copy.data, copy.wide, source, count, runner_.stream());
    return copy.view();
  }

  CooView as_coo(const OrderedRows &rows, IndexArray columns) {
    auto *row_indices = plan_.storage.allocate_array<int32_t>(rows.entries);
    expand_rows(runner_, rows, row_indices);
    const Temporary<int64_t> empty_before(runner_, rows.rows + 1);
    runner_.run(rows.rows, FlagEmptyRows{rows, empty_before.data()});
    const int64_t empty = runner_.scan(empty_before);
    auto *empty_rows = plan_.storage.allocate_array<int32_t>(empty);
    runner_.run(rows.rows, ListEmptyRows{empty_before.data(), empty_rows});
    CooView coo{
        rows.rows, rows.entries, empty, row_indices, static_cast<const int32_t *>(columns.data),
        empty_rows};
    if (plan_.context->has_gpu() && plan_.options.dense_columns > 1) {
      coo.offsets = copy_indices(rows.offsets, rows.rows + 1, rows.entries);
    }
    return coo;
  }

  // A small matrix stays in the cache, so its values' bytes do not matter.
  void make_packets(const OrderedRows &rows) {
    Tuning tuning = tuning_for(backend_.traits(), plan_.type, rows.entries);
    if (rows.entries > 0 && tuning.bundles.used.value_or(plan_.options.dense_columns > 1)) {
      make_bundles(rows, tuning);
      return;
    }
    if (has_fixed_values() && tuning.compress && !tuning.latency_bound)
      coding_.compress(runner_, values_to_hand(), rows);
    tuning.stored_bytes = stored_bytes(coding_.code(), tuning.value_bytes);
    // Beside so few bytes of CSR, or of the plan, packing has no room for the upload.
    if (tuning.value_bytes < 8 && tuning.stored_bytes < 4) uploaded_values_ = {};
    Packets packets =
        plan_packets(runner_, rows, tuning, given_.entries, plan_.storage, map_storage());
    coding_.fill(packets.view, plan_.type, plan_.storage);
    map_ = packets.map;
    plan_.slots = packets.slots;
    plan_.parts = std::move(packets.parts);
    plan_.reason += "; " + packets.description;
    if (coding_.code() != ValueCode::plain) plan_.reason += ", " + coding_.describe();
    plan_.kernel = backend_.packeted_kernel(packets.view, plan_.type);
  }

  void make_bundles(const OrderedRows &rows, const Tuning &tuning) {
    const BundlePlan bundles = plan_bundles(runner_, rows, plan_.options.dense_hint(), tuning,
                                            given_.entries, plan_.storage, map_storage());
    map_ = bundles.map;
    plan_.slots = bundles.slots;
    plan_.parts = {{0, plan_.rows, "bundles"}};
    plan_.reason += "; " + bundles.description;
    plan_.kernel = backend_.bundle_kernel(bundles.view, plan_.type);
    if (bundles.wants_panels) plan_.add_panels();
  }

  PlanData &plan_;
  Backend &backend_;
  const SparseView &given_;
  Storage passing_;  // what is needed until the values are stored
  Runner runner_;
  Temporary<char> uploaded_values_;
  ValueCoding coding_;
  IndexArray map_;
  bool has_values_ = false;
};

}  // namespace

void plan_own_copy(const Matrix &matrix, PlanData &plan) { CopyPlanner(matrix, plan).plan(); }

}  // namespace libspla::core
