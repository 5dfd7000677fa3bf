// The parts of the benchmark that need CUDA's headers. Each throws an Error where it cannot serve.
#pragma once

#include "bench/contender.hpp"
#include "bench/timer.hpp"

namespace libspla::bench {

// Makes the GPU current, and times calls as replays of a CUDA graph.
std::unique_ptr<Timer> make_graph_timer(int gpu_index);

// Opens cuSPARSE now, so that the command starts on machines that lack it.
Peers load_cusparse(void *stream);

}  // namespace libspla::bench
