// The words that the command uses for the library's enumerators.
#pragma once

#include <spla.h>

#include <span>

namespace libspla::command {

struct Name {
  const char *name;
  int32_t code;
};

inline constexpr Name device_names[] = {
    {"auto", SPLA_DEVICE_AUTO}, {"cpu", SPLA_DEVICE_CPU}, {"cuda", SPLA_DEVICE_CUDA}};

inline constexpr Name format_names[] = {{"auto", SPLA_FORMAT_AUTO},
                                        {"csr", SPLA_FORMAT_CSR},
                                        {"coo", SPLA_FORMAT_COO},
                                        {"packeted", SPLA_FORMAT_PACKETED},
                                        {"vendor", SPLA_FORMAT_VENDOR}};

inline constexpr Name symmetry_names[] = {{"general", SPLA_SYMMETRY_GENERAL},
                                          {"symmetric", SPLA_SYMMETRY_SYMMETRIC},
                                          {"hermitian", SPLA_SYMMETRY_HERMITIAN},
                                          {"skew-symmetric", SPLA_SYMMETRY_SKEW}};

inline const char *name_of(std::span<const Name> names, int32_t code) {
  for (const Name &candidate : names) {
    if (candidate.code == code) return candidate.name;
  }
  return "unknown";
}

}  // namespace libspla::command
