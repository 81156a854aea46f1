//! Compiles and runs Versa scripts.
