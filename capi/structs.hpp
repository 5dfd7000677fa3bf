// Reads and fills structs that begin with their size, and checks their fields.
#pragma once

#include <algorithm>
#include <cstring>

#include "capi/guard.hpp"
#include "support/types.hpp"

namespace libspla::capi {

// The size that the caller declared; refused if it cannot be a struct's.
size_t declared_size(const void *given, const char *name);

// A shorter struct reads as if the rest were zero; a longer one must be zero where we know nothing.
void read_struct_bytes(void *known, size_t known_size, const void *given, const char *name);

template <class Struct>
Struct read_struct(const Struct *given, const char *name) {
  // The usual case, which is on the path of every product.
  if (given != nullptr && given->size == sizeof(Struct)) return *given;
  Struct known{};
  read_struct_bytes(&known, sizeof known, given, name);
  return known;
}

template <class Struct>
Struct read_optional_struct(const Struct *given, const char *name) {
  return given == nullptr ? Struct{} : read_struct(given, name);
}

// Fills up to the caller's size, with zeros beyond what we know, and leaves `size` as it is.
template <class Struct>
void fill_struct(Struct *given, Struct known, const char *name) {
  const size_t size = declared_size(given, name);
  known.size = static_cast<uint32_t>(size);
  std::memset(given, 0, size);
  std::memcpy(given, &known, std::min(size, sizeof known));
}

inline void require_flags(uint32_t flags, uint32_t known, const char *name) {
  core::require((flags & ~known) == 0, name, ".flags has the unknown bits ", flags & ~known,
                "; clear them, or use a newer libspla");
}

// Enumerators run from 0 to `last`.
inline void require_enumerator(int32_t value, int32_t last, const char *name, const char *field,
                               const char *family) {
  core::require(value >= 0 && value <= last, name, field, " is ", value, "; use a ", family,
                " enumerator");
}

inline void require_not_negative(int64_t value, const char *name, const char *field) {
  core::require(value >= 0, name, field, " is ", value, " but must not be negative");
}

inline int32_t resolve_type(int32_t type, int32_t fallback, const char *name, const char *field) {
  if (type == SPLA_TYPE_DEFAULT) return fallback;
  core::require(core::type_name(type) != nullptr, name, field, " is ", type,
                "; use a SPLA_TYPE_* enumerator");
  return type;
}

}  // namespace libspla::capi
