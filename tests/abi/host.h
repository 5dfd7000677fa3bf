/* A program that meets libspla only through dlopen, as Python and plug-in hosts do. */
#ifndef LIBSPLA_TESTS_ABI_HOST_H
#define LIBSPLA_TESTS_ABI_HOST_H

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

/* Checks a product that is large enough to use threads, and returns the device that ran it. */
int32_t multiply_on(void *library, int32_t device);

#endif
