// Answers for the parts that this build had no headers for.
#include "bench/gpu/gpu.hpp"

namespace libspla::bench {

#ifndef SPLA_HAVE_CUDA
std::unique_ptr<Timer> make_graph_timer(int /*gpu_index*/) {
  throw Error(SPLA_ERROR_NO_GPU_CODE,
              "this spla command was built without CUDA and cannot time a GPU: use --device cpu");
}
#endif

#ifndef SPLA_HAVE_CUSPARSE_HEADER
Peers load_cusparse(void * /*stream*/) {
  throw Error(SPLA_ERROR_LIBRARY_ABSENT,
              "this spla command was built without cusparse.h: install it and rebuild");
}
#endif

}  // namespace libspla::bench
