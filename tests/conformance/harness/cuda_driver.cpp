#include "cuda_driver.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <vector>

namespace conformance {
namespace {

constexpr int kFirstGpu = 0;
constexpr unsigned kStreamNonBlocking = 1;
constexpr int kCaptureModeGlobal = 0;
enum NodeType : int { kKernelNode = 0, kCopyNode = 1, kFillNode = 2 };

int first_device() {
  int device = 0;
  call_driver("cuDeviceGet", &device, kFirstGpu);
  return device;
}

}  // namespace

void *driver_symbol(const char *name) {
  static void *const library = dlopen("libcuda.so.1", RTLD_NOW);
  void *symbol = library ? dlsym(library, name) : nullptr;
  if (!symbol) throw Failure(std::string("the driver has no ") + name);
  return symbol;
}

void *current_cuda_context() {
  void *context = nullptr;
  call_driver("cuCtxGetCurrent", &context);
  return context;
}

void use_primary_cuda_context() {
  void *context = nullptr;
  call_driver("cuInit", 0U);
  call_driver("cuDevicePrimaryCtxRetain", &context, first_device());
  call_driver("cuCtxSetCurrent", context);
}

// Creation pushes the context on the thread's stack, and destruction pops it.
OwnCudaContext::OwnCudaContext() { call_driver("cuCtxCreate_v2", &context_, 0U, first_device()); }
OwnCudaContext::~OwnCudaContext() { driver_result("cuCtxDestroy_v2", context_); }

Stream::Stream(bool on_gpu) {
  if (on_gpu) call_driver("cuStreamCreate", &stream_, kStreamNonBlocking);
}

Stream::~Stream() {
  if (stream_) driver_result("cuStreamDestroy_v2", stream_);
}

Graph::Graph(void *stream, const std::function<void()> &work) : stream_(stream) {
  call_driver("cuStreamBeginCapture_v2", stream, kCaptureModeGlobal);
  try {
    work();
  } catch (...) {
    driver_result("cuStreamEndCapture", stream, &graph_);  // later tests share the stream
    throw;
  }
  call_driver("cuStreamEndCapture", stream, &graph_);
  call_driver("cuGraphInstantiateWithFlags", &executable_, graph_, 0ULL);
}

Graph::~Graph() {
  driver_result("cuStreamSynchronize", stream_);
  driver_result("cuGraphExecDestroy", executable_);
  driver_result("cuGraphDestroy", graph_);
}

void Graph::launch() const { call_driver("cuGraphLaunch", executable_, stream_); }

size_t Graph::node_count() const {
  size_t count = 0;
  call_driver("cuGraphGetNodes", graph_, static_cast<void **>(nullptr), &count);
  return count;
}

bool Graph::only_computes_and_copies() const {
  size_t count = 0;
  call_driver("cuGraphGetNodes", graph_, static_cast<void **>(nullptr), &count);
  if (count == 0) return false;
  std::vector<void *> nodes(count);
  call_driver("cuGraphGetNodes", graph_, nodes.data(), &count);
  return std::all_of(nodes.begin(), nodes.end(), [](void *node) {
    int type = 0;
    call_driver("cuGraphNodeGetType", node, &type);
    return type == kKernelNode || type == kCopyNode || type == kFillNode;
  });
}

}  // namespace conformance
