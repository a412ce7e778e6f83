// libcuda.so.1 only lends its name to the simulated driver, on which it depends. So a test of the
// package's diagnoses can put a library in its place that gives other answers.
