// A sample as the arrays that a caller would hold.
#pragma once

#include "backend.hpp"
#include "samples.hpp"

namespace conformance {

struct Storage {
  int32_t layout = SPLA_LAYOUT_CSR;
  uint32_t flags = 0;
  int32_t offset_type = SPLA_INDEX_32;
  int32_t index_type = SPLA_INDEX_32;
  int32_t index_base = 0;
  int32_t memory = SPLA_MEMORY_DEFAULT;
  bool barely_aligned = false;

  std::string name() const;
};

// Each layout, width of offsets and of indices, base and memory space.
std::vector<Storage> every_storage(const Backend &backend);

// Each layout, with the other choices varied among them.
std::vector<Storage> a_few_storages();

spla_status create_matrix(spla_context *context, int32_t layout, const spla_sparse *arrays,
                          void *stream, spla_matrix **matrix);

// A sample in blocks is BSR whatever the storage's layout. It has offsets if that is CSR and the
// block rows ascend, and otherwise row indices.
class Arrays {
 public:
  Arrays(Backend &backend, const Sample &sample, int32_t type, const Storage &storage = {});

  // The entries in the order of the arrays.
  const Sample &sample() const { return sample_; }
  int32_t layout() const { return sample_.is_bsr() ? SPLA_LAYOUT_BSR : storage_.layout; }
  const spla_sparse &view() const { return view_; }

  // By default in the back end's context.
  Matrix make_matrix(spla_context *context = nullptr) const;

  void overwrite_offsets(const std::vector<int64_t> &offsets);
  void poison();
  bool are_unchanged() const;

 private:
  // What the offsets and indices describe.
  const Sample &indexed() const { return sample_.is_bsr() ? blocks_ : sample_; }

  Backend &backend_;
  Storage storage_;
  Sample sample_;
  Sample blocks_;
  Buffer offsets_;
  Buffer row_indices_;
  Buffer column_indices_;
  Buffer values_;
  spla_sparse view_ = blank<spla_sparse>();
};

}  // namespace conformance
