// What the core asks of a device. src/cpu/ and cuda/ implement it. Only the choice and planning
// of the CPU's own packets, which no other device can take, are called directly.
#pragma once

#include <memory>
#include <string>

#include "bsr/batched_product.hpp"
#include "bsr/softmax.hpp"
#include "bsr/view.hpp"
#include "formats/views.hpp"
#include "plan/column_block.hpp"
#include "plan/dense_hint.hpp"
#include "plan/sampled_product.hpp"
#include "support/array.hpp"
#include "support/error.hpp"
#include "support/types.hpp"

namespace libspla::core {

class Blas;
class Storage;
class VectorOps;
struct AnyStep;
struct BundleView;
struct PacketedView;
namespace cg {
class Passes;
struct Arrays;
}  // namespace cg

using Stream = void *;

struct DeviceTraits {
  bool is_gpu = false;
  int32_t gpu_index = -1;
  int32_t compute_capability = 0;
  int64_t memory_bytes = 0;
  // What packets are cut for. A CPU keeps these, a large GPU's, whatever its thread count.
  int32_t multiprocessors = 132;
  int32_t shared_bytes = 227 * 1024;
  std::string name = "CPU";
};

struct Scratch {
  int64_t bytes = 0;
  int64_t zeroed_bytes = 0;  // a prefix that must be zero before a product, which leaves it so

  // Where the part begins that anything may use between products.
  int64_t free_offset() const { return round_up(zeroed_bytes, 16); }
};

// A product for one structure and type. It is immutable, so clones share it.
class Kernel {
 public:
  virtual ~Kernel() = default;
  virtual Scratch scratch() const { return {}; }
  // Whether both runs also write the dot products. If not, they are asked for none.
  virtual bool computes_dot() const { return false; }
  virtual void run(const Product &product, Stream stream) const = 0;
  // Any number of columns, with the same scratch. A kernel that can share its reads of A among
  // columns overrides this.
  virtual void run_block(const ColumnBlock &block, Stream stream) const {
    for (int64_t index = 0; index < block.columns; ++index) run(block.column(index), stream);
  }
  // All batches at once, with the same scratch. False, with nothing queued, where the kernel leaves
  // these operands to run and run_block.
  virtual bool run_batches(const BatchedProduct & /*product*/, Stream /*stream*/) const {
    return false;
  }
};

// With a lambda in its place, clang instantiates GPU kernels before nvcc has declared their stubs.
template <template <class> class TypedKernel, class... Arguments>
std::unique_ptr<Kernel> make_typed(int32_t type, Arguments &...arguments) {
  return visit_type(type, [&]<class T>(T) -> std::unique_ptr<Kernel> {
    return std::make_unique<TypedKernel<T>>(arguments...);
  });
}

// The sampled product of one BSR structure and type. Like a Kernel it is immutable.
class Sampler {
 public:
  virtual ~Sampler() = default;
  // For a product that has entries. Its `positions` are unset.
  virtual void run(const SampledProduct &product, Stream stream) const = 0;
};

// Its destructor waits for the work that was queued before the latest mark.
class Fence {
 public:
  virtual ~Fence() = default;
  virtual void mark(Stream stream) = 0;
};

// The memory that a pointer leads to.
enum class Place { host, pinned, managed, device, other_device, unknown };

// A product straight from the caller's CSR arrays.
struct UnplannedCsr {
  CsrView csr;
  int32_t type = SPLA_TYPE_F64;
  bool transpose = false;
  bool mirror = false;
  bool ignores_upper = false, ignores_lower = false;  // only with `mirror`

  // Calls visit(row, column, source) for what entry k, which is in `row`, puts into op(A).
  template <class Visit>
  SPLA_HOST_DEVICE void visit_entry(int64_t row, int64_t k, const Visit &visit) const {
    const int64_t column = csr.indices[k];
    if ((ignores_upper && column > row) || (ignores_lower && column < row)) return;
    visit_images(row, column, k, transpose, mirror, visit);
  }
  bool scatters() const { return transpose || mirror; }
  int64_t result_rows() const { return transpose ? csr.columns : csr.rows; }
  int64_t scattered_sums_bytes() const { return result_rows() * type_bytes(sum_type(type)); }
};

// Keys that are not negative, each of which takes a number along.
struct Pairs {
  int32_t *keys;
  IndexTarget numbers;
};

// Calls are queued on their stream unless they say otherwise, and may come from any thread.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual const DeviceTraits &traits() const = 0;

  virtual void *allocate(int64_t bytes, Stream stream) = 0;
  virtual void free_after(void *pointer, Stream stream) = 0;
  // For memory whose work is done or behind a Fence that is gone.
  virtual void free_idle(void *pointer) noexcept = 0;
  // Null where free_idle is safe without one.
  virtual std::unique_ptr<Fence> make_fence() = 0;
  virtual Place locate(const void *pointer, Stream stream) = 0;
  // How many bytes from `pointer` on one quick look proves to be in this GPU's memory.
  virtual int64_t proven_device_bytes(const void * /*pointer*/) { return 0; }
  virtual void copy(void *destination, const void *source, int64_t bytes, Stream stream) = 0;
  virtual void zero(void *destination, int64_t bytes, Stream stream) = 0;
  // Refuses a stream that is capturing. A call that blocks begins with this, so that it leaves no
  // node in the graph.
  virtual void synchronize(Stream stream) = 0;

  // The first element outside [0, limit) or, if `ascending`, below the one before; else `count`.
  // Blocks.
  virtual int64_t find_bad_index(IndexArray array, int64_t count, int64_t limit, bool ascending,
                                 Stream stream) = 0;
  // Copies with base 0 and the given width.
  virtual void copy_indices(void *destination, bool wide, IndexArray source, int64_t count,
                            Stream stream) = 0;
  // destination[k] = source.slot(map.sources, k).
  virtual void gather_values(void *destination, int32_t type, ValueSource source, ValueMap map,
                             int64_t count, Stream stream) = 0;
  // Writes product.dot from an `out` that is stored and has rows. The workspace is what follows the
  // zeroed prefix of a kernel's scratch: a back end leaves room there in the kernels that it makes.
  static constexpr int64_t dot_workspace_bytes = 4096;
  virtual void dot(int32_t type, int64_t rows, const Product &product, Stream stream) = 0;

  virtual VectorOps &vector_ops() = 0;
  // The first call may open a library, and so refuses a `stream` that is capturing.
  virtual Blas &blas(Stream stream) = 0;

  // See steps/step.hpp.
  virtual void run_step(const AnyStep &step, int64_t count, Stream stream) = 0;
  // A stable sort by the bits from `first_bit` up to `end_bit`. Returns whichever of the two arrays
  // holds the result. Blocks.
  virtual uint64_t *sort_keys(uint64_t *keys, uint64_t *spare, int64_t count, int first_bit,
                              int end_bit, Stream stream) = 0;
  // The same by the keys' low `bits`, of which there is at least one.
  virtual Pairs sort_pairs(Pairs pairs, Pairs spare, int64_t count, int bits, Stream stream) = 0;

  // Each may keep arrays of its own in `storage`, and blocks.
  virtual std::unique_ptr<Kernel> csr_kernel(const CsrView &csr, int32_t type, DenseHint hint,
                                             Storage &storage) = 0;
  virtual std::unique_ptr<Kernel> coo_kernel(const CooView &coo, int32_t type, DenseHint hint,
                                             Storage &storage) = 0;
  virtual std::unique_ptr<Kernel> packeted_kernel(const PacketedView &packeted, int32_t type) = 0;
  virtual std::unique_ptr<Kernel> bundle_kernel(const BundleView &bundles, int32_t type) = 0;
  // The same product, which copies column-major operands. Only a GPU is asked for it.
  virtual std::unique_ptr<Kernel> with_panels(std::unique_ptr<Kernel> kernel,
                                              const Panels & /*panels*/, int32_t /*type*/) {
    return kernel;
  }
  virtual void require_vendor() = 0;
  virtual std::unique_ptr<Kernel> vendor_kernel(const CsrView &csr, int32_t type) = 0;

  virtual int64_t unplanned_workspace_bytes(const UnplannedCsr &matrix) = 0;
  virtual void multiply_unplanned(const UnplannedCsr &matrix, const Product &product,
                                  Stream stream) = 0;
  // Like Kernel::run_block, but for one column too.
  virtual void multiply_unplanned_block(const UnplannedCsr &matrix, const ColumnBlock &block,
                                        Stream stream) {
    for (int64_t index = 0; index < block.columns; ++index) {
      multiply_unplanned(matrix, block.column(index), stream);
    }
  }

  // Loads all that multiply_sampled needs for the type. Blocks.
  virtual void load_sampled(int32_t /*type*/) {}
  // For a product that has entries.
  virtual void multiply_sampled(const SampledProduct &product, Stream stream) = 0;

  // Like csr_kernel. The kernel reads values in the caller's order, of any stride, or none.
  virtual std::unique_ptr<Kernel> bsr_kernel(const BsrView &bsr, int32_t type,
                                             const BsrOptions &options, Storage &storage) = 0;
  virtual std::unique_ptr<Sampler> bsr_sampler(const BsrView &bsr, int32_t type,
                                               const BsrOptions &options, Storage &storage) = 0;
  // Packs each block's values times its gate, in the caller's order. A gate of zero gives zeros,
  // whatever the values are. There is at least one block.
  virtual void gate_blocks(void *destination, int32_t type, ValueSource values, RowVector gate,
                           int64_t block_size, int64_t blocks, Stream stream) = 0;

  // Loads all that softmax needs for the type. Blocks.
  virtual void load_softmax(int32_t /*type*/) {}
  // For a matrix that has entries.
  virtual void softmax(const Softmax &softmax, Stream stream) = 0;

  // For a system that has rows. It may keep arrays of its own in `storage`, and blocks.
  virtual std::unique_ptr<cg::Passes> cg_passes(const cg::Arrays &arrays, Storage &storage) = 0;
};

}  // namespace libspla::core
