// cuSPARSE's contenders for SpMM and SDDMM.
#pragma once

#include <memory>

#include "bench/contender.hpp"
#include "bench/gpu/cusparse_library.hpp"

namespace libspla::bench {

// The matrix must outlive the contenders.
std::vector<Contender> dense_contenders(const std::shared_ptr<const CusparseLibrary> &library,
                                        const PlacedMatrix &matrix, const Operands &operands);

}  // namespace libspla::bench
