// Header-only C++17 over spla.h: handles that free themselves, and exceptions for statuses.
//
//   libspla::Context context(SPLA_DEVICE_AUTO);
//   libspla::Plan plan(libspla::Matrix::read(context, "A.mtx"));
//   libspla::Buffer<double> x(context, std::vector<double>(plan.info().columns, 1.0));
//   libspla::Buffer<double> y(context, plan.info().rows);
//   plan.spmv(1.0, x.data(), 0.0, y.data());
//   std::vector<double> result = y.to_host();
//
// spla.h states each call's contract. Objects may be destroyed in any order.
#ifndef LIBSPLA_SPLA_HPP
#define LIBSPLA_SPLA_HPP

#include <spla.h>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace libspla {

class Error : public std::runtime_error {
 public:
  Error(spla_status status, const std::string &message)
      : std::runtime_error(message), status_(status) {}
  spla_status status() const noexcept { return status_; }

 private:
  spla_status status_;
};

// Throws a failed call's status and message.
inline void check(spla_status status) {
  if (status != SPLA_OK) throw Error(status, spla_last_error());
}

// One of spla.h's structs with its size set and every other field at its default.
template <class Struct>
Struct sized() {
  Struct result{};
  result.size = sizeof(Struct);
  return result;
}

// The SPLA_TYPE_* of a C++ type. Specialise it for your own 16-bit types.
template <class Value>
struct TypeOf;
template <>
struct TypeOf<float> : std::integral_constant<int32_t, SPLA_TYPE_F32> {};
template <>
struct TypeOf<double> : std::integral_constant<int32_t, SPLA_TYPE_F64> {};
template <>
struct TypeOf<std::complex<float>> : std::integral_constant<int32_t, SPLA_TYPE_COMPLEX64> {};
template <>
struct TypeOf<std::complex<double>> : std::integral_constant<int32_t, SPLA_TYPE_COMPLEX128> {};

// The SPLA_INDEX_* of a C++ type.
template <class Index>
constexpr int32_t index_type_of() {
  static_assert(std::is_integral_v<Index> && std::is_signed_v<Index> &&
                    (sizeof(Index) == 4 || sizeof(Index) == 8),
                "offsets and indices are signed integers of 32 or 64 bits");
  return sizeof(Index) == 4 ? SPLA_INDEX_32 : SPLA_INDEX_64;
}

// A view of a packed row-major array, by default where the context computes.
template <class Value>
spla_dense dense_view(const Value *data, int64_t rows, int64_t columns = 1,
                      int32_t memory = SPLA_MEMORY_DEFAULT) {
  auto view = sized<spla_dense>();
  view.flags = SPLA_DENSE_CONTIGUOUS;
  view.type = TypeOf<Value>::value;
  view.memory = memory;
  view.data = const_cast<Value *>(data);
  view.rows = rows;
  view.columns = columns;
  return view;
}

// Packed batches of a view from dense_view, one after another.
inline spla_dense batched(spla_dense view, int64_t batches) {
  view.batches = batches;
  return view;
}

// Describes zero-based CSR arrays for Matrix::from_csr. Unlike a dense view's, they are by default
// on the host, from where a matrix copies them.
template <class Offset, class Index, class Value>
spla_sparse csr_view(int64_t rows, int64_t columns, int64_t entries, const Offset *offsets,
                     const Index *column_indices, const Value *values,
                     int32_t memory = SPLA_MEMORY_HOST) {
  auto view = sized<spla_sparse>();
  view.rows = rows;
  view.columns = columns;
  view.entries = entries;
  view.offsets = offsets;
  view.column_indices = column_indices;
  view.values = values;
  view.type = TypeOf<Value>::value;
  view.offset_type = index_type_of<Offset>();
  view.index_type = index_type_of<Index>();
  view.memory = memory;
  return view;
}

// The same for Matrix::from_bsr. The shape counts elements; each block's values come row by row.
template <class Offset, class Index, class Value>
spla_sparse bsr_view(int64_t rows, int64_t columns, int32_t block_rows, int32_t block_columns,
                     int64_t blocks, const Offset *offsets, const Index *column_indices,
                     const Value *values, int32_t memory = SPLA_MEMORY_HOST) {
  spla_sparse view = csr_view(rows, columns, blocks, offsets, column_indices, values, memory);
  view.block_rows = block_rows;
  view.block_columns = block_columns;
  return view;
}

// Copies of a Context share one spla_context.
class Context {
 public:
  explicit Context(int32_t device = SPLA_DEVICE_CPU) : Context(options_for(device)) {}
  explicit Context(const spla_context_options &options) {
    spla_context *context = nullptr;
    check(spla_context_create(&options, &context));
    handle_.reset(context, spla_context_destroy);
  }

  spla_context *get() const noexcept { return handle_.get(); }

  spla_context_info info() const {
    auto result = sized<spla_context_info>();
    check(spla_context_get_info(get(), &result));
    return result;
  }
  bool on_gpu() const { return info().device == SPLA_DEVICE_CUDA; }

  void synchronize(void *stream = nullptr) const { check(spla_synchronize(get(), stream)); }

 private:
  static spla_context_options options_for(int32_t device) {
    auto options = sized<spla_context_options>();
    options.device = device;
    return options;
  }

  std::shared_ptr<spla_context> handle_;
};

// An array where the context computes. It is allocated, copied and freed on the stream given.
template <class Element>
class Buffer {
  static_assert(std::is_trivially_copyable_v<Element>);

 public:
  // Leaves the elements uninitialised.
  Buffer(const Context &context, size_t size, void *stream = nullptr)
      : size_(size), data_(nullptr, Free{context, stream}) {
    if (size > SIZE_MAX / sizeof(Element)) {
      throw Error(SPLA_ERROR_OUT_OF_MEMORY, "the buffer's size in bytes overflows");
    }
    void *pointer = nullptr;
    check(spla_allocate(context.get(), bytes(), stream, &pointer));
    data_.reset(static_cast<Element *>(pointer));
  }
  template <class Allocator>
  Buffer(const Context &context, const std::vector<Element, Allocator> &host,
         void *stream = nullptr)
      : Buffer(context, host.size(), stream) {
    copy_from(host.data());
  }

  Element *data() noexcept { return data_.get(); }
  const Element *data() const noexcept { return data_.get(); }
  size_t size() const noexcept { return data_ ? size_ : 0; }
  // As one column.
  spla_dense view() const { return dense_view(data(), static_cast<int64_t>(size())); }

  // Each copies size() elements, and blocks.
  void copy_from(const Element *source) { copy(data(), source); }
  void copy_to(Element *destination) const { copy(destination, data()); }
  std::vector<Element> to_host() const {
    std::vector<Element> host(size());
    copy_to(host.data());
    return host;
  }

 private:
  struct Free {
    Context context;
    void *stream;
    void operator()(Element *pointer) const { spla_free(context.get(), pointer, stream); }
  };

  size_t bytes() const noexcept { return size_ * sizeof(Element); }
  void copy(Element *destination, const Element *source) const {
    if (!data_) return;
    const Free &owner = data_.get_deleter();
    check(spla_copy(owner.context.get(), destination, source, bytes(), owner.stream));
    owner.context.synchronize(owner.stream);
  }

  size_t size_;
  std::unique_ptr<Element, Free> data_;
};

// Copies of a Matrix share one spla_matrix.
class Matrix {
 public:
  // Takes over the caller's reference.
  explicit Matrix(spla_matrix *matrix) : handle_(matrix, spla_matrix_destroy) {}

  static Matrix from_csr(const Context &context, const spla_sparse &csr, void *stream = nullptr) {
    return made_by(spla_matrix_from_csr, context.get(), &csr, stream);
  }
  static Matrix from_csc(const Context &context, const spla_sparse &csc, void *stream = nullptr) {
    return made_by(spla_matrix_from_csc, context.get(), &csc, stream);
  }
  static Matrix from_coo(const Context &context, const spla_sparse &coo, void *stream = nullptr) {
    return made_by(spla_matrix_from_coo, context.get(), &coo, stream);
  }
  static Matrix from_bsr(const Context &context, const spla_sparse &bsr, void *stream = nullptr) {
    return made_by(spla_matrix_from_bsr, context.get(), &bsr, stream);
  }
  static Matrix read(const Context &context, const std::string &path,
                     int32_t type = SPLA_TYPE_DEFAULT) {
    auto options = sized<spla_read_options>();
    options.type = type;
    return made_by(spla_matrix_read, context.get(), path.c_str(), &options);
  }

  spla_matrix *get() const noexcept { return handle_.get(); }

  spla_matrix_info info() const {
    auto result = sized<spla_matrix_info>();
    check(spla_matrix_get_info(get(), &result));
    return result;
  }

  int64_t count_exported(void *stream = nullptr) const {
    int64_t entries = 0;
    check(spla_matrix_count_exported(get(), stream, &entries));
    return entries;
  }
  int64_t count_blocks(int32_t block_rows, int32_t block_columns, void *stream = nullptr) const {
    int64_t blocks = 0;
    check(spla_matrix_count_blocks(get(), block_rows, block_columns, stream, &blocks));
    return blocks;
  }
  void to_csr(const spla_sparse_buffers &csr, void *stream = nullptr) const {
    check(spla_matrix_to_csr(get(), &csr, stream));
  }
  void to_csc(const spla_sparse_buffers &csc, void *stream = nullptr) const {
    check(spla_matrix_to_csc(get(), &csc, stream));
  }
  void to_coo(const spla_sparse_buffers &coo, void *stream = nullptr) const {
    check(spla_matrix_to_coo(get(), &coo, stream));
  }
  void to_bsr(const spla_sparse_buffers &bsr, void *stream = nullptr) const {
    check(spla_matrix_to_bsr(get(), &bsr, stream));
  }
  void to_dense(const spla_dense &dense, void *stream = nullptr) const {
    check(spla_matrix_to_dense(get(), &dense, stream));
  }
  void write(const std::string &path, void *stream = nullptr) const {
    check(spla_matrix_write(get(), path.c_str(), stream));
  }

  void diagonal(const spla_dense &out, void *stream = nullptr) const {
    check(spla_matrix_diagonal(get(), &out, stream));
  }
  void row_norms(int32_t norm, const spla_dense &out, void *stream = nullptr) const {
    check(spla_matrix_row_norms(get(), norm, &out, stream));
  }
  void column_norms(int32_t norm, const spla_dense &out, void *stream = nullptr) const {
    check(spla_matrix_column_norms(get(), norm, &out, stream));
  }
  // Null weights and scales are ones.
  void gram_diagonal(const spla_dense *weights, const spla_dense &out,
                     void *stream = nullptr) const {
    check(spla_matrix_gram_diagonal(get(), weights, &out, stream));
  }
  Matrix scaled(const spla_dense *row_scale, const spla_dense *column_scale,
                void *stream = nullptr) const {
    return made_by(spla_matrix_scale, get(), row_scale, column_scale, stream);
  }
  // Its plan serves as spla_cg_system.m.
  Matrix block_jacobi(int32_t block_size, void *stream = nullptr) const {
    return made_by(spla_matrix_block_jacobi, get(), block_size, stream);
  }

 private:
  template <class Create, class... Arguments>
  static Matrix made_by(Create create, Arguments... arguments) {
    spla_matrix *matrix = nullptr;
    check(create(arguments..., &matrix));
    return Matrix(matrix);
  }

  std::shared_ptr<spla_matrix> handle_;
};

namespace detail {

// The library reads and writes scalars in the vectors' type, so Value must be that.
template <class Value>
spla_dense as_type(spla_dense view) {
  if (view.type != SPLA_TYPE_DEFAULT && view.type != TypeOf<Value>::value) {
    throw Error(SPLA_ERROR_ARGUMENT, "the scalars and the vectors differ in type; use one type");
  }
  view.type = TypeOf<Value>::value;
  return view;
}

// Without a TypeOf, as for bytes, nothing is known.
template <class Value, int32_t Known = TypeOf<Value>::value>
bool is_other_type(int32_t type, int /*preferred*/) {
  return type != Known;
}
template <class Value>
bool is_other_type(int32_t /*type*/, long /*fallback*/) {
  return false;
}

}  // namespace detail

// A plan runs one product at a time, so it moves but does not copy: see clone().
class Plan {
 public:
  // Takes over the caller's reference.
  explicit Plan(spla_plan *plan) noexcept : handle_(plan) {}
  explicit Plan(const Matrix &matrix, const spla_plan_options &options = sized<spla_plan_options>(),
                void *stream = nullptr) {
    spla_plan *plan = nullptr;
    check(spla_plan_create(matrix.get(), &options, stream, &plan));
    handle_.reset(plan);
  }

  spla_plan *get() const noexcept { return handle_.get(); }

  spla_plan_info info() const {
    auto result = sized<spla_plan_info>();
    check(spla_plan_get_info(get(), &result));
    return result;
  }

  // In order, they cover all the rows.
  std::vector<spla_plan_part> parts() const {
    std::vector<spla_plan_part> result(static_cast<size_t>(info().parts), sized<spla_plan_part>());
    for (size_t index = 0; index < result.size(); ++index) {
      check(spla_plan_get_part(get(), static_cast<int64_t>(index), &result[index]));
    }
    return result;
  }

  Plan clone(void *stream = nullptr) const {
    spla_plan *copy = nullptr;
    check(spla_plan_clone(get(), stream, &copy));
    return Plan(copy);
  }

  void update_values(const spla_dense &values, void *stream = nullptr) {
    check(spla_plan_update_values(get(), &values, stream));
  }

  // y = alpha op(A) x + beta y
  template <class X, class Y>
  void spmv(double alpha, const X *x, double beta, Y *y, void *stream = nullptr) {
    const int32_t type = info().type;
    if (detail::is_other_type<X>(type, 0) || detail::is_other_type<Y>(type, 0)) {
      throw Error(SPLA_ERROR_ARGUMENT, "x or y does not have the plan's type; use one type");
    }
    check(spla_spmv(get(), alpha, x, beta, y, stream));
  }
  void spmv(double alpha, const void *x, double beta, void *y, void *stream = nullptr) {
    check(spla_spmv(get(), alpha, x, beta, y, stream));
  }
  void multiply(const spla_product &product, void *stream = nullptr) {
    check(spla_multiply(get(), &product, stream));
  }
  void multiply_sampled(const spla_sampled_product &product, void *stream = nullptr) {
    check(spla_multiply_sampled(get(), &product, stream));
  }
  void softmax(const spla_softmax_operands &operands, void *stream = nullptr) {
    check(spla_softmax(get(), &operands, stream));
  }
  void softmax_gradient(const spla_softmax_operands &operands, void *stream = nullptr) {
    check(spla_softmax_gradient(get(), &operands, stream));
  }

 private:
  struct Destroy {
    void operator()(spla_plan *plan) const { spla_plan_destroy(plan); }
  };

  std::unique_ptr<spla_plan, Destroy> handle_;
};

// out = alpha x + beta y
template <class Value>
void axpby(const Context &context, Value alpha, const spla_dense &x, Value beta,
           const spla_dense &y, const spla_dense &out, void *stream = nullptr) {
  const spla_dense typed = detail::as_type<Value>(out);
  check(spla_vector_axpby(context.get(), &alpha, &x, &beta, &y, &typed, SPLA_MEMORY_HOST, stream));
}

inline void multiply_elements(const Context &context, const spla_dense &x, const spla_dense &y,
                              const spla_dense &out, void *stream = nullptr) {
  check(spla_vector_multiply(context.get(), &x, &y, &out, stream));
}

// A null bound is none.
inline void clamp(const Context &context, const spla_dense &x, const spla_dense *lower,
                  const spla_dense *upper, const spla_dense &out, void *stream = nullptr) {
  check(spla_vector_clamp(context.get(), &x, lower, upper, &out, stream));
}

// The sum of conj(x[i]) y[i]. Blocks.
template <class Value>
Value dot(const Context &context, const spla_dense &x, const spla_dense &y,
          void *stream = nullptr) {
  const spla_dense typed = detail::as_type<Value>(x);
  Value result{};
  check(spla_vector_dot(context.get(), &typed, &y, &result, nullptr, stream));
  return result;
}

// Blocks.
inline double vector_norm(const Context &context, const spla_dense &x, int32_t norm = SPLA_NORM_2,
                          void *stream = nullptr) {
  const auto into = [&](auto result) -> double {
    check(spla_vector_norm(context.get(), &x, norm, &result, nullptr, stream));
    return result;
  };
  return x.type == SPLA_TYPE_F32 || x.type == SPLA_TYPE_COMPLEX64 ? into(0.0F) : into(0.0);
}

// Options with a tolerance, since that of sized<spla_cg_options>() is zero.
inline spla_cg_options cg_options(double relative_tolerance = 1e-5) {
  auto options = sized<spla_cg_options>();
  options.relative_tolerance = relative_tolerance;
  return options;
}

// A solver runs one solve at a time, so it moves but does not copy. It borrows the system's
// vectors, which must outlive it.
class ConjugateGradients {
 public:
  // Takes the iterations and the estimated residual, and returns true to stop. It may throw.
  using Progress = std::function<bool(int64_t, double)>;

  // Takes over the caller's reference.
  explicit ConjugateGradients(spla_cg *cg) noexcept : handle_(cg) {}
  ConjugateGradients(const Context &context, const spla_cg_system &system, void *stream = nullptr) {
    spla_cg *cg = nullptr;
    check(spla_cg_create(context.get(), &system, stream, &cg));
    handle_.reset(cg);
  }
  // For a plain matrix. With its diagonal as `jacobi`, that is the preconditioner.
  ConjugateGradients(const Context &context, const Plan &plan, const spla_dense *jacobi = nullptr,
                     void *stream = nullptr)
      : ConjugateGradients(context, system_of(plan, jacobi, nullptr), stream) {}
  // The same with a matrix near the inverse, such as Matrix::block_jacobi makes.
  ConjugateGradients(const Context &context, const Plan &plan, const Plan &preconditioner,
                     void *stream = nullptr)
      : ConjugateGradients(context, system_of(plan, nullptr, preconditioner.get()), stream) {}

  spla_cg *get() const noexcept { return handle_.get(); }

  // Throws unless it converges.
  spla_cg_result solve(const spla_dense &b, const spla_dense &x,
                       const spla_cg_options &options = cg_options(), void *stream = nullptr) {
    auto result = sized<spla_cg_result>();
    check(spla_cg_solve(get(), &b, &x, &options, &result, stream));
    return result;
  }

  // Leaves it to the result's outcome to tell whether it converged. `progress`, if any, replaces
  // that of the options.
  [[nodiscard]] spla_cg_result try_solve(const spla_dense &b, const spla_dense &x,
                                         spla_cg_options options = cg_options(),
                                         const Progress &progress = nullptr,
                                         void *stream = nullptr) {
    Listener listener{progress, nullptr};
    if (progress) {
      options.progress = Listener::hear;
      options.progress_user = &listener;
    }
    auto result = sized<spla_cg_result>();
    const spla_status status = spla_cg_solve(get(), &b, &x, &options, &result, stream);
    if (listener.thrown) std::rethrow_exception(listener.thrown);
    if (status != SPLA_ERROR_NOT_CONVERGED) check(status);
    return result;
  }

 private:
  // Carries an exception around the library, which none may cross.
  struct Listener {
    static int32_t hear(void *user, int64_t iterations, double residual) noexcept {
      auto &listener = *static_cast<Listener *>(user);
      try {
        return listener.progress(iterations, residual) ? 1 : 0;
      } catch (...) {
        listener.thrown = std::current_exception();
        return 1;
      }
    }

    const Progress &progress;
    std::exception_ptr thrown;
  };

  struct Destroy {
    void operator()(spla_cg *cg) const { spla_cg_destroy(cg); }
  };

  static spla_cg_system system_of(const Plan &plan, const spla_dense *jacobi, const spla_plan *m) {
    auto system = sized<spla_cg_system>();
    system.p = plan.get();
    system.jacobi = jacobi;
    system.m = m;
    return system;
  }

  std::unique_ptr<spla_cg, Destroy> handle_;
};

}  // namespace libspla

#endif
