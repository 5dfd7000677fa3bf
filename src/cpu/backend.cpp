#include "cpu/backend.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "cpu/blas.hpp"
#include "cpu/kernels.hpp"
#include "cpu/softmax.hpp"
#include "cpu/vector_ops.hpp"
#include "solvers/cg_device.hpp"
#include "support/array.hpp"
#include "support/host_memory.hpp"
#include "support/types.hpp"

namespace libspla::core::cpu {
namespace {

// Huge pages make a large array several times quicker to touch first, and quicker to read.
void *allocate_aligned(int64_t bytes) {
  constexpr int64_t cache_line = 64, huge_page = 2 << 20;
  const int64_t unit = bytes >= 2 * huge_page ? huge_page : cache_line;
  void *pointer = std::aligned_alloc(unit, round_up(bytes, unit));
  if (pointer != nullptr && unit == huge_page) madvise(pointer, bytes & -unit, MADV_HUGEPAGE);
  return pointer;
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(ThreadPool &pool, const Allocator &allocator) : pool_(pool), allocator_(allocator) {}

  const DeviceTraits &traits() const override { return traits_; }

  void *allocate(int64_t bytes, Stream stream) override {
    void *pointer = allocator_ ? allocator_->allocate(allocator_->user, bytes, stream)
                               : allocate_aligned(bytes);
    if (pointer == nullptr) {
      fail(SPLA_ERROR_OUT_OF_MEMORY, "cannot allocate ", bytes,
           " bytes of host memory; free some, or use a smaller matrix");
    }
    return pointer;
  }

  void free_after(void *pointer, Stream stream) override {
    if (allocator_) {
      allocator_->deallocate(allocator_->user, pointer, stream);
    } else {
      std::free(pointer);
    }
  }

  void free_idle(void *pointer) noexcept override { free_after(pointer, nullptr); }
  std::unique_ptr<Fence> make_fence() override { return nullptr; }

  Place locate(const void *pointer, Stream /*stream*/) override {
    return host_can_read(pointer) ? Place::host : Place::unknown;
  }

  void copy(void *destination, const void *source, int64_t bytes, Stream /*stream*/) override {
    pool_.run_ranges(bytes, 16 * loop_grain, [&](int64_t begin, int64_t end) {
      std::memcpy(static_cast<char *>(destination) + begin,
                  static_cast<const char *>(source) + begin, end - begin);
    });
  }

  void zero(void *destination, int64_t bytes, Stream /*stream*/) override {
    if (bytes > 0) std::memset(destination, 0, bytes);
  }

  void synchronize(Stream /*stream*/) override {}

  int64_t find_bad_index(IndexArray array, int64_t count, int64_t limit, bool ascending,
                         Stream /*stream*/) override {
    std::atomic<int64_t> first = count;
    pool_.run_ranges(count, loop_grain, [&](int64_t begin, int64_t end) {
      int64_t k = begin;
      while (k < end && array.is_valid(k, limit, ascending)) ++k;
      if (k == end) return;
      for (int64_t seen = first; k < seen && !first.compare_exchange_weak(seen, k);) {
      }
    });
    return first;
  }

  void copy_indices(void *destination, bool wide, IndexArray source, int64_t count,
                    Stream /*stream*/) override {
    pool_.run_ranges(count, loop_grain, [&](int64_t begin, int64_t end) {
      for (int64_t k = begin; k < end; ++k) store_index(destination, wide, k, source[k]);
    });
  }

  void gather_values(void *destination, int32_t type, ValueSource source, ValueMap map,
                     int64_t count, Stream /*stream*/) override {
    visit_type(type, [&]<class T>(T) {
      pool_.run_ranges(count, loop_grain, [&](int64_t begin, int64_t end) {
        for (int64_t k = begin; k < end; ++k)
          static_cast<T *>(destination)[k] = source.slot<T>(map.sources, k);
      });
    });
  }

  VectorOps &vector_ops() override { return vector_ops_; }
  Blas &blas(Stream /*stream*/) override { return blas_; }

  void run_step(const AnyStep &step, int64_t count, Stream /*stream*/) override {
    cpu::run_step(step, count, pool_);
  }

  uint64_t *sort_keys(uint64_t *keys, uint64_t *spare, int64_t count, int first_bit, int end_bit,
                      Stream /*stream*/) override {
    return cpu::sort_keys(keys, spare, count, first_bit, end_bit);
  }

  Pairs sort_pairs(Pairs pairs, Pairs spare, int64_t count, int bits, Stream /*stream*/) override {
    return cpu::sort_pairs(pairs, spare, count, bits);
  }

  void dot(int32_t type, int64_t rows, const Product &product, Stream /*stream*/) override {
    cpu::dot(type, rows, product, pool_);
  }

  std::unique_ptr<Kernel> csr_kernel(const CsrView &csr, int32_t type, DenseHint hint,
                                     Storage &storage) override {
    return make_csr_kernel(csr, type, hint, storage, pool_);
  }

  std::unique_ptr<Kernel> coo_kernel(const CooView &coo, int32_t type, DenseHint /*hint*/,
                                     Storage & /*storage*/) override {
    return make_coo_kernel(coo, type, pool_);
  }

  std::unique_ptr<Kernel> packeted_kernel(const PacketedView &packeted, int32_t type) override {
    return make_packeted_kernel(packeted, type, pool_);
  }

  std::unique_ptr<Kernel> bundle_kernel(const BundleView &bundles, int32_t type) override {
    return make_bundle_kernel(bundles, type, pool_);
  }

  std::unique_ptr<Kernel> bsr_kernel(const BsrView &bsr, int32_t type,
                                     const BsrOptions & /*options*/,
                                     Storage & /*storage*/) override {
    return make_bsr_kernel(bsr, type, pool_);
  }

  std::unique_ptr<Sampler> bsr_sampler(const BsrView &bsr, int32_t type,
                                       const BsrOptions & /*options*/,
                                       Storage & /*storage*/) override {
    return make_bsr_sampler(bsr, type, pool_);
  }

  void gate_blocks(void *destination, int32_t type, ValueSource values, RowVector gate,
                   int64_t block_size, int64_t blocks, Stream /*stream*/) override {
    cpu::gate_blocks(destination, type, values, gate, block_size, blocks, pool_);
  }

  [[noreturn]] void require_vendor() override {
    fail(SPLA_ERROR_UNSUPPORTED,
         "the vendor format is cuSPARSE, which needs a GPU context; on the CPU use another format");
  }

  std::unique_ptr<Kernel> vendor_kernel(const CsrView & /*csr*/, int32_t /*type*/) override {
    require_vendor();
  }

  int64_t unplanned_workspace_bytes(const UnplannedCsr &matrix) override {
    return matrix.scatters() ? matrix.scattered_sums_bytes() : 0;
  }

  void multiply_unplanned(const UnplannedCsr &matrix, const Product &product,
                          Stream /*stream*/) override {
    cpu::multiply_unplanned(matrix, product.without_dot(), pool_);
    if (product.dot != nullptr) cpu::dot(matrix.type, matrix.result_rows(), product, pool_);
  }

  void multiply_unplanned_block(const UnplannedCsr &matrix, const ColumnBlock &block,
                                Stream stream) override {
    if (matrix.scatters() && !can_scatter_into_out(block)) {
      Backend::multiply_unplanned_block(matrix, block, stream);
      return;
    }
    if (matrix.scatters()) {
      scatter_block(matrix, block.without_dot(), pool_);
    } else {
      multiply_csr_block(matrix.csr, {}, block.without_dot(), chosen_instruction_set(), pool_);
    }
    if (block.first.dot == nullptr) return;
    for (int64_t index = 0; index < block.columns; ++index) {
      cpu::dot(matrix.type, matrix.result_rows(), block.column(index), pool_);
    }
  }

  void multiply_sampled(const SampledProduct &product, Stream /*stream*/) override {
    cpu::multiply_sampled(product, pool_);
  }

  void softmax(const Softmax &softmax, Stream /*stream*/) override { cpu::softmax(softmax, pool_); }

  std::unique_ptr<cg::Passes> cg_passes(const cg::Arrays &arrays, Storage & /*storage*/) override {
    return make_cg_passes(arrays, pool_);
  }

 private:
  ThreadPool &pool_;
  Allocator allocator_;
  DeviceTraits traits_;
  CpuVectorOps vector_ops_{pool_};
  CpuBlas blas_{pool_};
};

}  // namespace

std::unique_ptr<Backend> make_backend(ThreadPool &pool, const Allocator &allocator) {
  return std::make_unique<CpuBackend>(pool, allocator);
}

}  // namespace libspla::core::cpu
