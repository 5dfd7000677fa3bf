#include "arrays.hpp"

#include <algorithm>

#include "blocks.hpp"

namespace conformance {
namespace {

Buffer index_buffer(Backend &backend, const Storage &storage, int32_t index_type, bool is_used,
                    const std::vector<int64_t> &indices) {
  const size_t alignment = index_type == SPLA_INDEX_64 ? 8 : 4;
  return {backend, is_used ? encode_indices(index_type, storage.index_base, indices) : Bytes(),
          storage.memory, storage.barely_aligned ? alignment : 0};
}

Storage storage_for(const Sample &sample, Storage storage) {
  if (!sample.is_bsr()) return storage;
  const bool ascends = std::ranges::is_sorted(pattern_of_blocks(sample).row_indices);
  if (storage.layout != SPLA_LAYOUT_CSR || !ascends) storage.layout = SPLA_LAYOUT_COO;
  return storage;
}

}  // namespace

std::string Storage::name() const {
  static const char *const layouts[] = {"", "from csr", "from csc", "from coo"};
  std::string text = layouts[layout];
  if (offset_type == SPLA_INDEX_64) text += " offsets64";
  if (index_type == SPLA_INDEX_64) text += " indices64";
  if (index_base == 1) text += " base1";
  if (memory == SPLA_MEMORY_HOST) text += " host";
  if ((flags & SPLA_SPARSE_BORROW) != 0) text += " borrowed";
  if ((flags & SPLA_SPARSE_TRUSTED) != 0) text += " trusted";
  return text;
}

std::vector<Storage> every_storage(const Backend &backend) {
  std::vector<Storage> storages;
  for (int32_t memory : backend.memory_spaces()) {
    for (int32_t layout : {SPLA_LAYOUT_CSR, SPLA_LAYOUT_CSC, SPLA_LAYOUT_COO}) {
      const int32_t choices = layout == SPLA_LAYOUT_COO ? 4 : 8;
      for (int32_t choice = 0; choice < choices; ++choice) {
        storages.push_back({.layout = layout,
                            .offset_type = choice / 4,
                            .index_type = choice / 2 % 2,
                            .index_base = choice % 2,
                            .memory = memory});
      }
    }
  }
  return storages;
}

std::vector<Storage> a_few_storages() {
  return {{.layout = SPLA_LAYOUT_CSR, .flags = SPLA_SPARSE_BORROW},
          {.layout = SPLA_LAYOUT_CSC, .offset_type = SPLA_INDEX_64, .index_base = 1},
          {.layout = SPLA_LAYOUT_COO, .index_type = SPLA_INDEX_64, .memory = SPLA_MEMORY_HOST}};
}

spla_status create_matrix(spla_context *context, int32_t layout, const spla_sparse *arrays,
                          void *stream, spla_matrix **matrix) {
  if (layout == SPLA_LAYOUT_CSR) return spla_matrix_from_csr(context, arrays, stream, matrix);
  if (layout == SPLA_LAYOUT_CSC) return spla_matrix_from_csc(context, arrays, stream, matrix);
  if (layout == SPLA_LAYOUT_BSR) return spla_matrix_from_bsr(context, arrays, stream, matrix);
  return spla_matrix_from_coo(context, arrays, stream, matrix);
}

Arrays::Arrays(Backend &backend, const Sample &sample, int32_t type, const Storage &storage)
    : backend_(backend),
      storage_(storage_for(sample, storage)),
      sample_(arranged(sample, storage.layout)),
      blocks_(sample.is_bsr() ? pattern_of_blocks(sample) : Sample()),
      offsets_(index_buffer(backend, storage, storage.offset_type, true,
                            storage_.layout == SPLA_LAYOUT_COO
                                ? std::vector<int64_t>()
                                : offsets_of(indexed(), storage_.layout))),
      row_indices_(index_buffer(backend, storage, storage.index_type,
                                storage_.layout != SPLA_LAYOUT_CSR, indexed().row_indices)),
      column_indices_(index_buffer(backend, storage, storage.index_type,
                                   storage_.layout != SPLA_LAYOUT_CSC, indexed().column_indices)),
      values_(backend, sample.is_pattern ? Bytes() : encode(type, sample_.values), storage.memory,
              storage.barely_aligned ? describe(type).alignment() : 0) {
  view_.flags = storage.flags | (sample.block.by_column ? SPLA_SPARSE_BLOCKS_BY_COLUMN : 0);
  view_.rows = sample.rows;
  view_.columns = sample.columns;
  view_.entries = indexed().entries();
  view_.offsets = offsets_.data();
  view_.row_indices = row_indices_.data();
  view_.column_indices = column_indices_.data();
  view_.values = values_.data();
  view_.type = type;
  view_.offset_type = storage.offset_type;
  view_.index_type = storage.index_type;
  view_.index_base = storage.index_base;
  view_.memory = storage.memory;
  view_.symmetry = sample.symmetry;
  view_.block_rows = sample.block.rows;
  view_.block_columns = sample.block.columns;
}

Matrix Arrays::make_matrix(spla_context *context) const {
  spla_matrix *matrix = nullptr;
  EXPECT_OK(create_matrix(context ? context : backend_.context(), layout(), &view_,
                          backend_.stream(), &matrix));
  return Matrix(matrix);
}

void Arrays::overwrite_offsets(const std::vector<int64_t> &offsets) {
  offsets_.write(encode_indices(storage_.offset_type, storage_.index_base, offsets));
}

void Arrays::poison() {
  for (Buffer *buffer : {&offsets_, &row_indices_, &column_indices_, &values_}) buffer->poison();
}

bool Arrays::are_unchanged() const {
  return offsets_.is_unchanged() && row_indices_.is_unchanged() && column_indices_.is_unchanged() &&
         values_.is_unchanged();
}

}  // namespace conformance
