// Spoils the fields of a struct in turn.
#pragma once

#include "sweep.hpp"

namespace conformance {

constexpr uint32_t kUnknownFlag = 1U << 30;
constexpr int32_t kUnknown = 99;

inline const Scope kOneCase{.formats = Formats::only_auto, .types = {SPLA_TYPE_F64}};

template <class Struct>
struct Fault {
  const char *name;
  void (*spoil)(Struct &);
};

// FAULT(rows = -1) spoils a struct so, and is named so in a failure.
#define FAULT(change)                              \
  {                                                \
#change, [](auto &spoiled) { spoiled.change; } \
  }

// The call must take the good struct, and refuse it with any one fault.
template <class Struct, class Call>
void expect_each_refused(const Struct &good, std::initializer_list<Fault<Struct>> faults,
                         const Call &call) {
  for (const Fault<Struct> &fault : faults) {
    const Note note(fault.name);
    Struct spoiled = good;
    fault.spoil(spoiled);
    EXPECT_BAD_ARGUMENT(call(spoiled));
  }
  EXPECT_OK(call(good));
}

// Runs a call that makes a handle: on failure the handle must be null.
template <class Handle, class Create>
spla_status status_of_making(const Create &create) {
  auto *made = reinterpret_cast<Handle *>(alignof(std::max_align_t));
  const spla_status status = create(&made);
  EXPECT((status == SPLA_OK) == (made != nullptr));
  Destroy()(made);
  return status;
}

}  // namespace conformance
