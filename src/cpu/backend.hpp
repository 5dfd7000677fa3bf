#pragma once

#include "plan/context.hpp"

namespace libspla::core::cpu {

std::unique_ptr<Backend> make_backend(ThreadPool &pool, const Allocator &allocator);

// False for unmapped addresses, which is what device memory is to the host. Never faults.
bool host_can_read(const void *pointer);

}  // namespace libspla::core::cpu
