// Products with a CPU's packets.
#pragma once

#include "cpu/packets/layout.hpp"
#include "cpu/vectors/instruction_set.hpp"
#include "plan/backend.hpp"
#include "support/thread_pool.hpp"

namespace libspla::core::cpu {

std::unique_ptr<Kernel> make_packets_kernel(const PacketsView &view, int32_t type,
                                            InstructionSet instructions, ThreadPool &pool);

}  // namespace libspla::core::cpu
