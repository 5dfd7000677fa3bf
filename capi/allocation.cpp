// Memory where a context computes, for callers that have no CUDA header.
#include "capi/handles.hpp"
#include "capi/memory.hpp"
#include "capi/structs.hpp"

using namespace libspla::capi;
using namespace libspla::core;

namespace {

int64_t checked_bytes(size_t bytes, spla_status status) {
  if (bytes > size_t{largest_bytes})
    fail(status, "bytes is ", bytes, ", more than any memory holds");
  return static_cast<int64_t>(bytes);
}

}  // namespace

spla_status spla_allocate(spla_context *context, size_t bytes, void *stream, void **pointer) {
  return guard(__func__, [&] {
    non_null(pointer, "pointer") = nullptr;
    Backend &backend = non_null(context, "context").context->compute();
    if (bytes > 0)
      *pointer = backend.allocate(checked_bytes(bytes, SPLA_ERROR_OUT_OF_MEMORY), stream);
  });
}

spla_status spla_free(spla_context *context, void *pointer, void *stream) {
  return guard(__func__, [&] {
    Backend &backend = non_null(context, "context").context->compute();
    if (pointer != nullptr) backend.free_after(pointer, stream);
  });
}

spla_status spla_copy(spla_context *context, void *destination, const void *source, size_t bytes,
                      void *stream) {
  return guard(__func__, [&] {
    Context &owner = *non_null(context, "context").context;
    const int64_t size = checked_bytes(bytes, SPLA_ERROR_ARGUMENT);
    const Extent to = array_extent(destination, size, 1, 1, "destination");
    const Extent from = array_extent(source, size, 1, 1, "source");
    require(!overlap(to, from), "destination and source overlap; copy through a third array");
    require_copyable(owner, to, "destination", stream);
    require_copyable(owner, from, "source", stream);
    owner.compute().copy(destination, source, size, stream);
  });
}

spla_status spla_synchronize(spla_context *context, void *stream) {
  return guard(__func__,
               [&] { non_null(context, "context").context->compute().synchronize(stream); });
}
