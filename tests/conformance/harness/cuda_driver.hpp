// The little of CUDA that the tests need, through the driver's library, so that they build with no
// toolkit. Only for a machine on which a GPU context has been made.
#pragma once

#include <functional>
#include <string>

#include "expect.hpp"

namespace conformance {

void *driver_symbol(const char *name);

// Calls the driver; the arguments must have exactly the types of its prototype.
template <class... Arguments>
int driver_result(const char *name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(driver_symbol(name))(arguments...);
}

template <class... Arguments>
void call_driver(const char *name, Arguments... arguments) {
  const int result = driver_result(name, arguments...);
  if (result != 0) throw Failure(name + (" gave CUDA error " + std::to_string(result)));
}

void *current_cuda_context();
void use_primary_cuda_context();

// A new CUDA context, not the primary one, which is current while this lives.
class OwnCudaContext {
 public:
  OwnCudaContext();
  OwnCudaContext(const OwnCudaContext &) = delete;
  OwnCudaContext &operator=(const OwnCudaContext &) = delete;
  ~OwnCudaContext();

  void *get() const { return context_; }

 private:
  void *context_ = nullptr;
};

// A stream that the default stream does not order, so that work on the wrong one shows. For the
// CPU it is null.
class Stream {
 public:
  explicit Stream(bool on_gpu);
  Stream(const Stream &) = delete;
  Stream &operator=(const Stream &) = delete;
  ~Stream();

  void *get() const { return stream_; }

 private:
  void *stream_ = nullptr;
};

// Captures in CUDA's strictest mode, where an allocation or a wait on any thread is an error.
class Graph {
 public:
  Graph(void *stream, const std::function<void()> &work);
  Graph(const Graph &) = delete;
  Graph &operator=(const Graph &) = delete;
  ~Graph();

  void launch() const;
  size_t node_count() const;
  bool only_computes_and_copies() const;

 private:
  void *stream_;
  void *graph_ = nullptr;
  void *executable_ = nullptr;
};

}  // namespace conformance
