/* A libcuda.so.1 with one GPU, from before CUDA 12. */
int cuDriverGetVersion(int *version) {
  *version = 11080;
  return 0;
}

int cuInit(unsigned flags) { return flags != 0; }

int cuDeviceGetCount(int *count) {
  *count = 1;
  return 0;
}
