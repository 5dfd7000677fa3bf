/* An LD_AUDIT module that makes any machine look like one with no driver and no CUDA libraries.
 * It reports each request that it refuses. */
#define _GNU_SOURCE
#include <link.h>
#include <stdio.h>
#include <string.h>

unsigned int la_version(unsigned int version) { return version; }

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned int flag) {
  (void)cookie;
  (void)flag;
  const char *slash = strrchr(name, '/');
  const char *file = slash ? slash + 1 : name;
  if (strncmp(file, "libcu", 5) != 0 && strncmp(file, "libnv", 5) != 0) return (char *)name;
  fprintf(stderr, "hidden: %s\n", file);
  return NULL;
}
