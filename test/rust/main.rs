//! The integration tests, one module for each topic.

mod accuracy;
mod builder;
mod canonicalize;
mod constraints;
mod faults;
mod formats;
mod generated;
mod library;
mod lowering;
mod processes;
mod reference;
mod shapes;
mod tools;
