// A valid call of each function in spla.h that returns a status, and each way to spoil one of its
// arguments.
#pragma once

#include <functional>
#include <string>

#include "backend.hpp"

namespace conformance {

// It may be run any number of times, and destroys whatever it makes.
struct NamedCall {
  std::string name;
  std::function<spla_status()> run;
};

struct ValidCall : NamedCall {
  std::vector<NamedCall> spoiled;
};

// The context is on the back end's device.
void for_every_call(Backend &backend, spla_context *context,
                    const std::function<void(const ValidCall &)> &body);

}  // namespace conformance
