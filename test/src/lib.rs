//! Tests of the library and the tools.
