#include <spla.h>

#include <cstdio>

int main() { std::printf("spla %d\n", spla_version()); }
