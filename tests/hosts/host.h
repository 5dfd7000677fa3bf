/* A program that meets libspla only through dlopen, as Python and plug-in hosts do. */
#ifndef LIBSPLA_TESTS_HOST_H
#define LIBSPLA_TESTS_HOST_H

#include <dlfcn.h>
#include <spla.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                      \
  do {                                                                          \
    if (!(condition)) {                                                         \
      fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition); \
      exit(EXIT_FAILURE);                                                       \
    }                                                                           \
  } while (0)

/* The library's function of that name, with the type that the header gives it. */
#define CALL(library, function) ((__typeof__(&function))find_function(library, #function))

void *open_library(const char *path);
void *find_function(void *library, const char *name);

/* A product that reverses a vector, and is large enough to use threads. */
typedef struct Reversal {
  void *library;
  spla_context *context;
  spla_plan *plan;
  void *x, *y;
  int32_t device; /* which the context chose */
} Reversal;

Reversal start_reversal(void *library, int32_t device);
void check_reversal(const Reversal *reversal);
void end_reversal(const Reversal *reversal);

/* All three. Returns the device. */
int32_t multiply_on(void *library, int32_t device);

/* On the CPU, and on a GPU if one works, as it must with SPLA_REQUIRE_GPU=1. */
void multiply_on_each(void *library);

#endif
