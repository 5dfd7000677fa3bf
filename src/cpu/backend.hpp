#pragma once

#include "plan/context.hpp"

namespace libspla::core::cpu {

std::unique_ptr<Backend> make_backend(ThreadPool &pool, const Allocator &allocator);

}  // namespace libspla::core::cpu
