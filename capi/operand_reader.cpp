#include "capi/operand_reader.hpp"

#include "capi/structs.hpp"

namespace libspla::capi {

using core::require;

Dense OperandReader::view(const spla_dense *given, int64_t rows, int64_t columns,
                          const char *name) const {
  const Dense dense = read_batches(given, type, name);
  require_shape(dense, type, rows == any ? dense.rows : rows,
                columns == any ? dense.columns : columns);
  require(means_device(context, dense.memory, name, ".memory") == context.has_gpu(), name,
          ".memory is SPLA_MEMORY_HOST but the product runs on a GPU; copy it there, as with "
          "spla_allocate and spla_copy");
  require_memory(context, dense.extent, dense.memory, name, stream);
  return dense;
}

Dense OperandReader::gate(const spla_dense *given, int64_t blocks) const {
  const OperandReader of_sums{context, core::sum_type(type), scalar_type, scalar_memory, stream};
  const Dense dense = of_sums.view(given, blocks, 1, "gate");
  require(dense.batches == 1, "gate has ", dense.batches,
          " batches, but all batches share one gate; pass one");
  return dense;
}

core::Scalar OperandReader::scalar(const void *given, double absent, const char *name) const {
  const int32_t sum_type = core::sum_type(type);
  const int32_t given_type = resolve_type(scalar_type, sum_type, "product", ".scalar_type");
  const int32_t memory = scalar_memory == SPLA_MEMORY_DEFAULT ? SPLA_MEMORY_HOST : scalar_memory;
  const bool on_device = means_device(context, memory, "product", ".scalar_memory");
  require(!on_device || given_type == sum_type, "product.scalar_type must be ",
          core::type_name(sum_type), " for scalars on the device");
  if (given == nullptr) return {{absent, 0}};
  const Extent extent =
      array_extent(given, 1, core::type_bytes(given_type), core::type_alignment(given_type), name);
  require_memory(context, {extent.begin, extent.begin + 1}, memory, name, stream);
  if (on_device) return {{0, 0}, given};
  const core::Number number = core::read_number(given_type, given, 0);
  require(number.im == 0 || core::type_is_complex(sum_type), name,
          " has an imaginary part but the matrix is real; make the matrix complex");
  return {number};
}

Dense as_dense(Extent bytes, const char *name) {
  Dense block;
  block.name = name;
  block.rows = block.columns = 1;
  block.element_bytes = bytes.end - bytes.begin;
  block.extent = bytes;
  return block;
}

}  // namespace libspla::capi
