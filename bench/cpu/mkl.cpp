// MKL's inspector-executor product, with 32-bit integers. It is opened at run time, with no header.
#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "bench/cpu/contenders.hpp"

namespace libspla::bench::cpu {
namespace {

constexpr int no_transpose = 10, base_zero = 0, row_major = 101, many_calls = 100'000;

struct Description {
  int type = 20;  // general
  int fill_mode = 42;
  int diagonal = 50;
};

template <class Result, class... Arguments>
auto find(const std::string &name) {
  static void *const library = [] {
    const char *path = std::getenv("MKL_RT");
    return path == nullptr ? nullptr : dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  }();
  void *symbol = library == nullptr ? nullptr : dlsym(library, name.c_str());
  if (symbol == nullptr) throw std::runtime_error("MKL_RT names no library with " + name);
  return reinterpret_cast<Result (*)(Arguments...)>(symbol);
}

void require_success(int status, const char *what) {
  if (status != 0) throw std::runtime_error(std::string(what) + " gave " + std::to_string(status));
}

template <class... Arguments>
void call(const std::string &name, Arguments... arguments) {
  require_success(find<int, Arguments...>(name)(arguments...), name.c_str());
}

template <class T>
std::function<void()> prepare_in(const Problem &problem, const std::string &prefix) {
  const auto width = static_cast<int>(problem.width);
  void *handle = nullptr;
  call(prefix + "create_csr", &handle, base_zero, static_cast<int>(problem.rows),
       static_cast<int>(problem.columns), problem.offsets, problem.offsets + 1, problem.indices,
       problem.values);
  const std::shared_ptr<void> matrix(handle, find<int, void *>("mkl_sparse_destroy"));
  if (width == 1) {
    call("mkl_sparse_set_mv_hint", handle, no_transpose, Description{}, many_calls);
  } else {
    call("mkl_sparse_set_mm_hint", handle, no_transpose, Description{}, row_major, width,
         many_calls);
  }
  call("mkl_sparse_optimize", handle);

  const auto vector = find<int, int, T, void *, Description, void *, T, void *>(prefix + "mv");
  const auto block =
      find<int, int, T, void *, Description, int, void *, int, int, T, void *, int>(prefix + "mm");
  return [=] {
    require_success(width == 1 ? vector(no_transpose, 1, matrix.get(), {}, problem.x, 0, problem.y)
                               : block(no_transpose, 1, matrix.get(), {}, row_major, problem.x,
                                       width, width, 0, problem.y, width),
                    "the product");
  };
}

}  // namespace

Prepared prepare_mkl(const Problem &problem) {
  find<void, int>("MKL_Set_Num_Threads")(problem.threads);
  std::array<char, 200> version{};
  find<void, char *, int>("MKL_Get_Version_String")(version.data(), version.size() - 1);
  return {problem.is_f64 != 0 ? prepare_in<double>(problem, "mkl_sparse_d_")
                              : prepare_in<float>(problem, "mkl_sparse_s_"),
          version.data()};
}

}  // namespace libspla::bench::cpu
