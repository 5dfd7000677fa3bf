// From a SPLA_TYPE_* enumerator to its C++ type and its properties.
#pragma once

#include "support/error.hpp"
#include "support/values.hpp"

namespace libspla::core {

// Returns visitor(T{}) for the type's T.
template <class Visitor>
decltype(auto) visit_type(int32_t type, const Visitor &visitor) {
  switch (type) {
#define SPLA_VISIT(enumerator, Type, name) \
  case enumerator: return visitor(std::type_identity_t<Type>{});
    SPLA_FOR_EACH_TYPE(SPLA_VISIT)
#undef SPLA_VISIT
    default: fail(SPLA_ERROR_ARGUMENT, "type ", type, " is unknown; use a SPLA_TYPE_* enumerator");
  }
}

template <class Visitor>
void for_each_type(const Visitor &visitor) {
#define SPLA_VISIT(enumerator, Type, name) visitor(std::type_identity_t<Type>{});
  SPLA_FOR_EACH_TYPE(SPLA_VISIT)
#undef SPLA_VISIT
}

// Null for an unknown type.
inline const char *type_name(int32_t type) {
  switch (type) {
#define SPLA_NAME(enumerator, Type, name) \
  case enumerator: return name;
    SPLA_FOR_EACH_TYPE(SPLA_NAME)
#undef SPLA_NAME
    default: return nullptr;
  }
}

inline int64_t type_bytes(int32_t type) {
  return visit_type(type, []<class T>(T) { return int64_t{sizeof(T)}; });
}

inline int64_t type_alignment(int32_t type) {
  return visit_type(type, []<class T>(T) { return int64_t{alignof(T)}; });
}

inline bool type_is_complex(int32_t type) {
  return visit_type(type, []<class T>(T) { return is_complex<T>; });
}

inline int32_t sum_type(int32_t type) {
  return visit_type(type, [type]<class T>(T) { return is_half<T> ? SPLA_TYPE_F32 : type; });
}

inline Number read_number(int32_t type, const void *data, int64_t index) {
  return visit_type(type,
                    [&]<class T>(T) { return to_number(static_cast<const T *>(data)[index]); });
}

inline void write_number(int32_t type, void *data, int64_t index, Number number) {
  visit_type(type, [&]<class T>(T) { static_cast<T *>(data)[index] = from_number<T>(number); });
}

}  // namespace libspla::core
