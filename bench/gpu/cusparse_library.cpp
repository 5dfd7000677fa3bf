#include "bench/gpu/cusparse_library.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <spla.hpp>

#include "tools/support/messages.hpp"

namespace libspla::bench {
namespace {

// The file stays open for good: unloading it while CUDA is alive is not safe.
void *open_cusparse() {
  const std::string name = "libcusparse.so.12";
  if (void *file = dlopen(name.c_str(), RTLD_NOW)) return file;
  const std::string complaint = dlerror();

  const char *const toolkits[] = {std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"),
                                  std::getenv("CONDA_PREFIX"), "/usr/local/cuda", "/opt/cuda"};
  for (const char *toolkit : toolkits) {
    if (toolkit == nullptr || *toolkit == '\0') continue;
    for (const char *folder : {"/lib64/", "/lib/"}) {
      if (void *file = dlopen((toolkit + (folder + name)).c_str(), RTLD_NOW)) return file;
    }
  }
  throw Error(SPLA_ERROR_LIBRARY_ABSENT, complaint + "; put its folder on LD_LIBRARY_PATH");
}

}  // namespace

cudaDataType cuda_type(int32_t type) {
  switch (type) {
    case SPLA_TYPE_F32: return CUDA_R_32F;
    case SPLA_TYPE_COMPLEX64: return CUDA_C_32F;
    case SPLA_TYPE_COMPLEX128: return CUDA_C_64F;
    case SPLA_TYPE_F16: return CUDA_R_16F;
    case SPLA_TYPE_BF16: return CUDA_R_16BF;
    default: return CUDA_R_64F;
  }
}

CusparseScalars::CusparseScalars(const command::ValueType &values) {
  // cuSPARSE takes half types only with f32 sums, which is how libspla sums them too.
  const command::ValueType &sums = values.bytes == 2 ? command::value_type(SPLA_TYPE_F32) : values;
  type = cuda_type(sums.code);
  sums.store(one, 0, 1.0);
}

CusparseLibrary::CusparseLibrary(void *stream) : file_(open_cusparse()) {
  check(cusparseCreate(&handle_), "cusparseCreate");
  const cusparseStatus_t status = cusparseSetStream(handle_, static_cast<cudaStream_t>(stream));
  if (status != CUSPARSE_STATUS_SUCCESS) cusparseDestroy(handle_);
  check(status, "cusparseSetStream");
}

CusparseLibrary::~CusparseLibrary() { cusparseDestroy(handle_); }

void *CusparseLibrary::find(const char *name, bool is_required) const {
  void *address = dlsym(file_, name);
  if (address == nullptr && is_required) {
    throw Error(SPLA_ERROR_LIBRARY_ABSENT, std::string("this cuSPARSE has no ") + name);
  }
  return address;
}

std::string CusparseLibrary::version() const {
  const auto property = [&](libraryPropertyType which) {
    int value = 0;
    check(cusparseGetProperty(which, &value), "cusparseGetProperty");
    return value;
  };
  return command::formatted("%d.%d.%d", property(MAJOR_VERSION), property(MINOR_VERSION),
                            property(PATCH_LEVEL));
}

void CusparseLibrary::check(cusparseStatus_t status, const char *call) const {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  const bool declines = status == CUSPARSE_STATUS_NOT_SUPPORTED ||
                        status == CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED ||
                        status == CUSPARSE_STATUS_ARCH_MISMATCH;
  throw Error(declines ? SPLA_ERROR_UNSUPPORTED : SPLA_ERROR_DEVICE,
              std::string(call) + ": " + cusparseGetErrorString(status));
}

}  // namespace libspla::bench
