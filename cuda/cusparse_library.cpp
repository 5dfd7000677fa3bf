#include "cuda/cusparse_library.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "support/error.hpp"

namespace libspla::core::gpu {
namespace {

void *open_library() {
  const std::string name = text("libcusparse.so.", CUSPARSE_VER_MAJOR);
  // The loader answers a bare name with the copy that is loaded, if there is one.
  if (void *library = dlopen(name.c_str(), RTLD_NOW | RTLD_NODELETE)) return library;
  const char *const toolkits[] = {std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"),
                                  "/usr/local/cuda"};
  for (const char *toolkit : toolkits) {
    if (toolkit == nullptr) continue;
    const std::string path = text(toolkit, "/lib64/", name);
    if (void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_NODELETE)) return library;
  }
  fail(SPLA_ERROR_LIBRARY_ABSENT, "the vendor format needs ", name,
       ", which cannot be loaded; add its folder to LD_LIBRARY_PATH, or use another format");
}

void *find(void *library, const char *name) {
  void *address = dlsym(library, name);
  if (address == nullptr) {
    fail(SPLA_ERROR_LIBRARY_ABSENT, "cuSPARSE lacks ", name, "; update it, or use another format");
  }
  return address;
}

}  // namespace

CusparseLibrary::CusparseLibrary() {
  void *library = open_library();
#define SPLA_FIND(name) (name) = reinterpret_cast<decltype(name)>(find(library, #name));
  SPLA_FOR_EACH_CUSPARSE_FUNCTION(SPLA_FIND)
#undef SPLA_FIND
}

void CusparseLibrary::check(cusparseStatus_t status) const {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  spla_status ours = SPLA_ERROR_DEVICE;
  if (status == CUSPARSE_STATUS_ALLOC_FAILED) ours = SPLA_ERROR_OUT_OF_MEMORY;
  if (status == CUSPARSE_STATUS_NOT_SUPPORTED || status == CUSPARSE_STATUS_ARCH_MISMATCH) {
    ours = SPLA_ERROR_UNSUPPORTED;
  }
  fail(ours, "cuSPARSE failed (", cusparseGetErrorString(status), "); use another format");
}

}  // namespace libspla::core::gpu
