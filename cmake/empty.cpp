// CMake wants a source for each library; all the code of libspla.so comes from spla_core.
