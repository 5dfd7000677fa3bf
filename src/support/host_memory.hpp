#pragma once

namespace libspla::core {

// False for unmapped addresses, which is what device memory is to the host. Never faults.
bool host_can_read(const void *pointer);

}  // namespace libspla::core
