// The checks of views and scalars that every kind of product makes.
#pragma once

#include "capi/dense.hpp"
#include "plan/product.hpp"
#include "support/types.hpp"

namespace libspla::capi {

struct OperandReader {
  static constexpr int64_t any = -1;

  core::Context &context;
  int32_t type;
  int32_t scalar_type, scalar_memory;  // the caller's fields, unchecked
  core::Stream stream;

  // A view where the context computes. Its rows or its columns may be `any`.
  Dense view(const spla_dense *given, int64_t rows, int64_t columns, const char *name) const;

  // One column and one batch of the sum type.
  Dense gate(const spla_dense *given, int64_t blocks) const;

  core::Scalar scalar(const void *given, double absent, const char *name) const;

  // Empty for a scalar that came from the host.
  Extent extent_on_device(const core::Scalar &scalar) const {
    if (scalar.on_device == nullptr) return {};
    const auto *begin = static_cast<const char *>(scalar.on_device);
    return {begin, begin + core::type_bytes(core::sum_type(type))};
  }
};

template <class Product>
void require_y_or_out(const Product &product) {
  core::require(product.y != nullptr || (product.out != nullptr && product.beta == nullptr),
                "product.y is NULL; pass it, or pass out and leave beta NULL");
}

inline void require_batches_of(const Dense &output, const Dense &input) {
  core::require(input.batches == 1 || input.batches == output.batches, input.name, " has ",
                input.batches, " batches but ", output.name, " has ", output.batches,
                "; give an input as many as the result, or one for all to share");
}

inline void require_apart(const Dense &input, const Dense &output) {
  core::require(!may_overlap(input, output), input.name, " and ", output.name,
                " overlap; give the result an array of its own");
}

// Plain bytes as one large element, for require_apart.
Dense as_dense(Extent bytes, const char *name);

}  // namespace libspla::capi
