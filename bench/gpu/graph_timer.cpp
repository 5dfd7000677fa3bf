// GPU time is the median over replays of a graph of many calls, so that launch costs stay out.
#include <cuda_runtime_api.h>

#include <type_traits>

#include "bench/gpu/check_cuda.hpp"
#include "bench/gpu/gpu.hpp"
#include "bench/gpu/read_kernel.hpp"

namespace libspla::bench {
namespace {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

class GraphTimer final : public Timer {
 public:
  explicit GraphTimer(int gpu_index) {
    check_cuda(cudaSetDevice(gpu_index), "selecting the GPU");
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
    stream_.reset(stream);
    for (int mark = 0; mark <= replays; ++mark) {
      cudaEvent_t event = nullptr;
      check_cuda(cudaEventCreate(&event), "making an event");
      marks_.emplace_back(event, cudaEventDestroy);
    }
  }

  void *stream() const override { return stream_.get(); }

  Timing time(const std::function<void()> &call) override {
    wait();
    const double estimate = seconds_for([&] {
      call();
      wait();
    });
    const int calls = calls_in_a_batch(estimate, 20, 200, 15e-3);
    // Few enough that the launch queue never fills and makes the host wait.
    const double host_seconds = seconds_for(call, std::min(calls, 50));
    wait();
    return {replay(capture(call, calls).get()) / calls, host_seconds};
  }

  double measure_read_bandwidth() override {
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    check_cuda(cudaMemGetInfo(&free_bytes, &total_bytes), "asking for the free memory");
    const size_t bytes = std::clamp<size_t>(free_bytes / 2 >> 20, 1, 2048) << 20;
    void *data = nullptr;
    check_cuda(cudaMalloc(&data, bytes), "allocating for the bandwidth test");
    const Owned<void *> owner(data, cudaFree);
    check_cuda(cudaMemsetAsync(data, 0, bytes, stream_.get()), "clearing memory");
    const auto read = [&] {
      check_cuda(launch_read(data, bytes, stream_.get()), "reading memory");
    };
    read();  // loads the kernel
    return static_cast<double>(bytes) / time(read).device;
  }

 private:
  void wait() { check_cuda(cudaStreamSynchronize(stream_.get()), "running the product"); }

  Owned<cudaGraphExec_t> capture(const std::function<void()> &call, int calls) {
    // Relaxed, because peers make no promise about what they call meanwhile.
    check_cuda(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeRelaxed),
               "starting a capture");
    std::exception_ptr failure;
    try {
      for (int index = 0; index < calls; ++index) call();
    } catch (...) {
      failure = std::current_exception();  // the stream must leave capture mode first
    }
    cudaGraph_t graph = nullptr;
    const cudaError_t status = cudaStreamEndCapture(stream_.get(), &graph);
    const Owned<cudaGraph_t> owner(graph, cudaGraphDestroy);
    if (failure) std::rethrow_exception(failure);
    check_cuda(status, "capturing the product");

    cudaGraphExec_t executable = nullptr;
    check_cuda(cudaGraphInstantiateWithFlags(&executable, graph, 0), "instantiating a graph");
    return {executable, cudaGraphExecDestroy};
  }

  // The first launch is untimed. It uploads the graph, and lets the host queue ahead of the GPU.
  double replay(cudaGraphExec_t graph) {
    for (const auto &mark : marks_) {
      check_cuda(cudaGraphLaunch(graph, stream_.get()), "launching a graph");
      check_cuda(cudaEventRecord(mark.get(), stream_.get()), "recording an event");
    }
    wait();
    std::vector<double> samples;
    for (int index = 0; index < replays; ++index) {
      float milliseconds = 0;
      check_cuda(cudaEventElapsedTime(&milliseconds, marks_[index].get(), marks_[index + 1].get()),
                 "reading an event");
      samples.push_back(milliseconds * 1e-3);
    }
    return median(samples);
  }

  Owned<cudaStream_t> stream_{nullptr, cudaStreamDestroy};
  std::vector<Owned<cudaEvent_t>> marks_;
};

}  // namespace

std::unique_ptr<Timer> make_graph_timer(int gpu_index) {
  return std::make_unique<GraphTimer>(gpu_index);
}

}  // namespace libspla::bench
