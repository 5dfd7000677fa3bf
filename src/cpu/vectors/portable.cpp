// The inner loops for any processor.
#include "cpu/vectors/vector_kernels.hpp"

#include "cpu/vectors/loops.hpp"

namespace libspla::core::cpu {
namespace {

template <class T>
using Ops = PlainOps<T, 16>;

}  // namespace

template <class T>
VectorKernels<T> portable_kernels() {
  return kernels_with<Ops<T>>;
}
template VectorKernels<float> portable_kernels();
template VectorKernels<double> portable_kernels();

}  // namespace libspla::core::cpu
