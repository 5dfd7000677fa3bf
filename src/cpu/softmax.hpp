#pragma once

#include "bsr/softmax.hpp"
#include "support/thread_pool.hpp"

namespace libspla::core::cpu {

// For a matrix of a real type that has entries.
void softmax(const Softmax &softmax, ThreadPool &pool);

}  // namespace libspla::core::cpu
